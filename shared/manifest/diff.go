package manifest

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/values"
)

// Change is one object that differs between two sets.
type Change struct {
	ID     ID                `json:"-"`
	Object string            `json:"object"`
	Change values.ChangeKind `json:"change"`
	// Fields is empty unless the object is on both sides.
	Fields []FieldChange `json:"fields"`
}

// FieldChange is one field that differs, such as spec.template.spec.containers[0].image.
type FieldChange struct {
	Field  string            `json:"field"`
	Change values.ChangeKind `json:"change"`
	From   any               `json:"from"`
	To     any               `json:"to"`
	// FromField and ToField lead to the value on each side, and are nil where there is none.
	FromField, ToField Field `json:"-"`
}

// Reordered is the change of a list whose named items moved. From and To list their names.
const Reordered values.ChangeKind = "reordered"

// DiffByName lists the fields that differ between two objects. It pairs list items by their names,
// so that one new variable is one change and not a shift of all the others. It is never nil.
func DiffByName(from, to Object) []FieldChange { return diffFields(from, to, true) }

func diffFields(from, to map[string]any, byName bool) []FieldChange {
	d := differ{byName: byName, changes: []FieldChange{}}
	d.compare(part{value: from}, part{value: to})
	return d.changes
}

// Diff pairs objects by identity and lists those that differ, in order. It is never nil.
func Diff(from, to []Object) []Change {
	before, after := byID(from), byID(to)
	both := maps.Clone(before)
	maps.Copy(both, after)
	changes := []Change{}
	for _, id := range slices.SortedFunc(maps.Keys(both), ID.Compare) {
		change := Change{ID: id, Object: id.String(), Change: values.Changed, Fields: []FieldChange{}}
		switch {
		case before[id] == nil:
			change.Change = values.Added
		case after[id] == nil:
			change.Change = values.Removed
		default:
			if change.Fields = diffFields(before[id], after[id], false); len(change.Fields) == 0 {
				continue
			}
		}
		changes = append(changes, change)
	}
	return changes
}

func byID(objects []Object) map[ID]Object {
	index := make(map[ID]Object, len(objects))
	for _, object := range objects {
		index[object.ID()] = object
	}
	return index
}

// differ collects the fields that differ. It goes into lists, unlike values.Diff, where a list is one key.
type differ struct {
	byName  bool
	changes []FieldChange
}

func (d *differ) add(kind values.ChangeKind, from, to part) {
	field := to.field
	if kind == values.Removed {
		field = from.field
	}
	d.changes = append(d.changes, FieldChange{
		Field: field.String(), Change: kind, From: from.value, To: to.value, FromField: from.field, ToField: to.field,
	})
}

func (d *differ) compare(from, to part) {
	if values.Equal(from.value, to.value) {
		return
	}
	if kind := values.KindOf(from.value); kind != values.KindOf(to.value) || kind == values.Scalar {
		d.add(values.Changed, from, to)
		return
	}
	before, after := from.parts(), to.parts()
	key := func(p part) Step { return Step{Index: p.last().Index} }
	if values.KindOf(to.value) == values.Map || d.byName && named(before) && named(after) {
		key = func(p part) Step { return Step{Name: p.last().Name} }
	}
	unmatched := map[Step]part{}
	for _, old := range before {
		unmatched[key(old)] = old
	}
	reordered, position := false, 0
	for _, now := range after {
		old, had := unmatched[key(now)]
		if !had {
			d.add(values.Added, part{}, now)
			continue
		}
		delete(unmatched, key(now))
		reordered, position = reordered || old.last().Index >= 0 && old.last().Index < position, old.last().Index
		d.compare(old, now)
	}
	for _, old := range before {
		if _, gone := unmatched[key(old)]; gone {
			d.add(values.Removed, old, part{})
		}
	}
	if reordered {
		d.changes = append(d.changes, FieldChange{Field: to.field.String(), Change: Reordered, From: names(before), To: names(after), ToField: to.field})
	}
}

func named(items []part) bool {
	return !slices.ContainsFunc(items, func(item part) bool { return item.last().Name == "" })
}

func names(items []part) []any {
	all := make([]any, len(items))
	for i, item := range items {
		all[i] = item.last().Name
	}
	return all
}
