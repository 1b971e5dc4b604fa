package cluster

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// ownership is what some managers have of one field, by managedFields.
type ownership struct {
	// itself says that they manage the field, apart from anything below it.
	itself bool
	parts  *fieldpath.Set
}

func (o ownership) hasParts() bool { return !o.parts.Empty() }
func (o ownership) hasAny() bool   { return o.itself || o.hasParts() }

func (o ownership) below(element fieldpath.PathElement) ownership {
	return ownership{itself: o.parts.Members.Has(element), parts: o.parts.WithPrefix(element)}
}

// owners sets the fields that are ours beside those of all other managers.
type owners struct{ ours, others ownership }

func newOwners(entries []metav1.ManagedFieldsEntry, isOurs func(i int) bool) owners {
	ours, others := fieldpath.NewSet(), fieldpath.NewSet()
	for i, entry := range entries {
		fields := fieldpath.NewSet()
		// The API server has written it with this library.
		text, _ := json.Marshal(entry.FieldsV1)
		_ = fields.FromJSON(bytes.NewReader(text))
		if isOurs(i) {
			ours = ours.Union(fields)
		} else {
			others = others.Union(fields)
		}
	}
	return owners{ownership{parts: ours}, ownership{parts: others}}
}

func (o owners) below(element fieldpath.PathElement) owners {
	return owners{o.ours.below(element), o.others.below(element)}
}

// itemKeys lists the keys of the items that anyone manages in a list.
func (o owners) itemKeys() []fieldpath.PathElement {
	var keys []fieldpath.PathElement
	add := func(element fieldpath.PathElement) {
		if element.Key != nil {
			keys = append(keys, element)
		}
	}
	for _, set := range []*fieldpath.Set{o.ours.parts, o.others.parts} {
		set.Members.Iterate(add)
		set.Children.Iterate(add)
	}
	return keys
}

func hasKey(item any, key fieldpath.PathElement) bool {
	fields, _ := item.(map[string]any)
	for _, field := range *key.Key {
		own := fields[field.Name]
		if own == nil && field.Name == "protocol" {
			own = "TCP" // the one key that has a default
		}
		if !value.Equals(value.NewValueInterface(own), field.Value) {
			return false
		}
	}
	return true
}

// keyOf returns the index of an item's key, or -1.
func keyOf(item any, keys []fieldpath.PathElement) int {
	return slices.IndexFunc(keys, func(key fieldpath.PathElement) bool { return hasKey(item, key) })
}

// merger does what server-side apply does to an object, for a manager that does not exist yet.
// The library's own merge needs the object's schema, which for a custom resource only the server has.
type merger struct {
	// held lists the fields that are dropped, and stay because another manager has them too.
	held []string
}

// merge lays desired over live. A field of ours that desired lacks goes, unless others manage it.
// The result is nil for a field that goes.
func (m *merger) merge(at string, live, desired any, o owners) any {
	isAtomic := o.ours.hasAny() && !o.ours.hasParts() && !o.others.hasParts()
	isSharedItem := strings.HasSuffix(at, "]") && o.others.itself
	if desired == nil {
		switch {
		case !o.ours.hasAny():
			return live
		case !o.others.hasAny():
			return nil
		case isAtomic || isSharedItem:
			m.held = append(m.held, at)
			return live
		}
	}
	switch live := live.(type) {
	case map[string]any:
		if wanted, isMap := desired.(map[string]any); !isAtomic && (isMap || desired == nil) {
			return m.mergeMaps(at, live, wanted, o)
		}
	case []any:
		keys := o.itemKeys()
		if slices.ContainsFunc(live, func(item any) bool { return keyOf(item, keys) >= 0 }) {
			wanted, _ := desired.([]any)
			return m.mergeItems(at, live, wanted, o)
		}
	}
	if desired == nil {
		return live
	}
	return desired
}

func (m *merger) mergeMaps(at string, live, desired map[string]any, o owners) map[string]any {
	result := map[string]any{}
	for _, name := range lists.Keys(live, desired) {
		field := strings.TrimPrefix(at+"."+name, ".")
		merged := m.merge(field, live[name], desired[name], o.below(fieldpath.PathElement{FieldName: &name}))
		if merged != nil {
			result[name] = merged
		}
	}
	return result
}

func (m *merger) mergeItems(at string, live, desired []any, o owners) []any {
	keys := o.itemKeys()
	result := slices.Clone(desired)
	for _, item := range live {
		k := keyOf(item, keys)
		if k < 0 {
			result = append(result, item) // nobody manages it
			continue
		}
		field := at + "[" + manifest.ItemName(item) + "]"
		i := slices.IndexFunc(desired, func(other any) bool { return hasKey(other, keys[k]) })
		if i >= 0 {
			result[i] = m.merge(field, item, desired[i], o.below(keys[k]))
		} else if kept := m.merge(field, item, nil, o.below(keys[k])); kept != nil {
			result = append(result, kept)
		}
	}
	return result
}
