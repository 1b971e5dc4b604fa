package cluster

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/manifest"
)

// fieldSet is managedFields' fieldsV1: "f:NAME" is a field, "k:KEYS" an item of a list, and "." the parent itself.
// It is nil for what nobody manages.
type fieldSet map[string]any

func (s fieldSet) below(element string) fieldSet {
	below, _ := s[element].(map[string]any)
	return below
}

func union(a, b fieldSet) map[string]any {
	both := map[string]any{}
	maps.Copy(both, a)
	for element := range b {
		both[element] = union(a.below(element), b.below(element))
	}
	return both
}

// elementOf returns the name under which either set has an item of a list, or "".
func elementOf(item any, ours, others fieldSet) string {
	return cmp.Or(ours.element(item), others.element(item))
}

func (s fieldSet) element(item any) string {
	fields, _ := item.(map[string]any)
	for element := range s {
		var keys map[string]any
		if text, ok := strings.CutPrefix(element, "k:"); !ok || json.Unmarshal([]byte(text), &keys) != nil {
			continue
		}
		own := map[string]any{}
		for name := range keys {
			if own[name] = fields[name]; name == "protocol" && own[name] == nil {
				own[name] = "TCP" // the one key that has a default
			}
		}
		if spelled, _ := json.Marshal(own); "k:"+string(spelled) == element { // it came from JSON
			return element
		}
	}
	return ""
}

// merger does what server-side apply does to an object, for a manager that does not exist yet.
type merger struct {
	// held lists the fields that are dropped, and stay because another manager has them too.
	held []string
}

// merge lays desired over live. A field of ours that desired lacks goes, unless others manage it.
// The result is nil for a field that goes.
func (m *merger) merge(at string, live, desired any, ours, others fieldSet) any {
	switch {
	case desired == nil && ours == nil:
		return live
	case desired == nil && others == nil:
		return nil
	case desired == nil && (len(ours) == 0 && len(others) == 0 || strings.HasSuffix(at, "]") && others["."] != nil):
		m.held = append(m.held, at)
		return live
	}
	fields, isMap := live.(map[string]any)
	wanted, wantsMap := desired.(map[string]any)
	items, isList := live.([]any)
	wantedItems, _ := desired.([]any)
	switch {
	case isMap && (wantsMap || desired == nil) && (ours == nil || len(ours)+len(others) > 0):
		result := map[string]any{}
		names := maps.Clone(fields)
		maps.Copy(names, wanted)
		for name := range names {
			if value := m.merge(strings.TrimPrefix(at+"."+name, "."), fields[name], wanted[name], ours.below("f:"+name), others.below("f:"+name)); value != nil {
				result[name] = value
			}
		}
		return result
	case isList && slices.ContainsFunc(items, func(item any) bool { return elementOf(item, ours, others) != "" }):
		return m.mergeItems(at, items, wantedItems, ours, others)
	case desired == nil:
		return live
	}
	return desired
}

func (m *merger) mergeItems(at string, live, desired []any, ours, others fieldSet) []any {
	result := slices.Clone(desired)
	for _, item := range live {
		element, name := elementOf(item, ours, others), at+"["+manifest.ItemName(item)+"]"
		if i := slices.IndexFunc(desired, func(other any) bool { return element != "" && elementOf(other, ours, others) == element }); i >= 0 {
			result[i] = m.merge(name, item, desired[i], ours.below(element), others.below(element))
		} else if kept := m.merge(name, item, nil, ours.below(element), others.below(element)); kept != nil {
			result = append(result, kept)
		}
	}
	return result
}
