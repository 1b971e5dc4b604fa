package manifest

import (
	"maps"
	"slices"
	"strconv"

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
			if change.Fields = diffFields(nil, "", map[string]any(before[id]), map[string]any(after[id])); change.Fields == nil {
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

// diffFields goes into lists by position, unlike values.Diff, where a list is one key.
func diffFields(changes []FieldChange, field string, from, to any) []FieldChange {
	if values.Equal(from, to) {
		return changes
	}
	kind := values.KindOf(from)
	if kind != values.KindOf(to) || kind == values.Scalar {
		return append(changes, FieldChange{Field: field, Change: values.Changed, From: from, To: to})
	}
	before, after := parts(field, from), parts(field, to)
	for _, name := range union(before, after) {
		old, had := before[name]
		now, has := after[name]
		switch {
		case !had:
			changes = append(changes, FieldChange{Field: name, Change: values.Added, To: now})
		case !has:
			changes = append(changes, FieldChange{Field: name, Change: values.Removed, From: old})
		default:
			changes = diffFields(changes, name, old, now)
		}
	}
	return changes
}

// parts returns the children of a map or a list under their field names.
func parts(field string, value any) map[string]any {
	children := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		if field != "" {
			field += "."
		}
		for name, child := range value {
			children[field+values.Path{name}.String()] = child
		}
	case []any:
		for i, child := range value {
			children[field+"["+strconv.Itoa(i)+"]"] = child
		}
	}
	return children
}

func union(a, b map[string]any) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.Compact(names)
}
