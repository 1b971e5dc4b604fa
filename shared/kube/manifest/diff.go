package manifest

import (
	"cmp"
	"slices"
	"strconv"

	"kustz-valtrace/shared/values"
)

// FieldChange is one field that differs, such as spec.template.spec.containers[0].image.
type FieldChange struct {
	Field  string            `json:"field"`
	Change values.ChangeKind `json:"change"`
	From   any               `json:"from"`
	To     any               `json:"to"`
	// FromField and ToField lead to the value on each side, and are nil where there is none.
	FromField, ToField Field `json:"-"`
	// Parent leads, on the From side, to the map or the list that gained, lost or reordered something.
	Parent Field `json:"-"`
}

// Reordered is the change of a list whose items moved. From and To list their names.
const Reordered values.ChangeKind = "reordered"

// Path leads to the field on the To side or, if it was removed, on the From side.
func (c FieldChange) Path() Field {
	if c.Change == values.Removed {
		return c.FromField
	}
	return c.ToField
}

// DiffFields lists the fields that differ between two versions of an object. It is never nil.
// List items are matched by their merge key, so that one new variable is one change and not a shift of all the others.
func DiffFields(from, to Object) []FieldChange { return diff(from, to, matchByMergeKey) }

// DiffRenamed is DiffFields for versions in which any name may differ, as in two renders of a chart with other values.
// An item whose merge key changed is still compared field by field.
func DiffRenamed(from, to Object) []FieldChange { return diff(from, to, matchRenamed) }

func diff(from, to Object, match itemMatcher) []FieldChange {
	d := differ{object: to, match: match, changes: []FieldChange{}}
	d.compare(part{value: map[string]any(from)}, part{value: map[string]any(to)})
	return d.changes
}

// differ collects the fields that differ. It goes into lists, unlike values.Diff, where a list is one key.
type differ struct {
	// object says by its kind which merge keys apply.
	object  Object
	match   itemMatcher
	changes []FieldChange
}

func (d *differ) compare(from, to part) {
	if values.Equal(from.value, to.value) {
		return
	}
	switch kind := values.KindOf(from.value); {
	case kind != values.KindOf(to.value) || kind == values.Scalar:
		d.add(values.Changed, nil, from, to)
	case kind == values.Map:
		before, after := from.parts(), to.parts()
		d.compareParts(from.field, before, after, matchKeys(before, after))
	default:
		d.compareLists(from, to)
	}
}

func (d *differ) compareLists(from, to part) {
	before, after := from.parts(), to.parts()
	key := MergeKey(d.object, to.field)
	matches := d.match(before, after, key)
	d.compareParts(from.field, before, after, matches)

	kept := slices.DeleteFunc(matches, func(j int) bool { return j == NoMatch })
	if !slices.IsSorted(kept) {
		d.add(Reordered, from.field, part{value: labels(before, key)}, part{to.field, labels(after, key)})
	}
}

// compareParts goes through the new side in its order, and then lists what is gone.
func (d *differ) compareParts(parent Field, before, after []part, matches []int) {
	for j, i := range invert(matches, len(after)) {
		if i == NoMatch {
			d.add(values.Added, parent, part{}, after[j])
		} else {
			d.compare(before[i], after[j])
		}
	}
	for i, j := range matches {
		if j == NoMatch {
			d.add(values.Removed, parent, before[i], part{})
		}
	}
}

func (d *differ) add(kind values.ChangeKind, parent Field, from, to part) {
	change := FieldChange{
		Change: kind, Parent: parent,
		From: from.value, FromField: from.field,
		To: to.value, ToField: to.field,
	}
	change.Field = change.Path().String()
	d.changes = append(d.changes, change)
}

// labels names the items of a list for people.
func labels(items []part, mergeKey string) []any {
	all := make([]any, len(items))
	for i, item := range items {
		all[i] = cmp.Or(item.name(), item.text(mergeKey), strconv.Itoa(i))
	}
	return all
}
