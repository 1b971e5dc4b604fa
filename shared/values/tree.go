package values

import (
	"maps"
	"slices"
)

// Lookup returns the value at path in a plain tree.
func Lookup(tree map[string]any, path Path) (any, bool) {
	var value any = tree
	for _, name := range path {
		parent, _ := value.(map[string]any)
		child, ok := parent[name]
		if !ok {
			return nil, false
		}
		value = child
	}
	return value, true
}

// Walk calls visit for every key of a plain tree, in order.
func Walk(tree map[string]any, visit func(path Path, value any)) { walk(nil, tree, visit) }

func walk(path Path, tree map[string]any, visit func(Path, any)) {
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if branch, ok := tree[name].(map[string]any); ok && len(branch) > 0 {
			walk(path.Child(name), branch, visit)
		} else {
			visit(path.Child(name), tree[name])
		}
	}
}

// Equal compares plain values as their JSON would compare, so the integer 2 equals the float 2.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case int64:
		if b, ok := b.(float64); ok {
			return float64(a) == b
		}
	case float64:
		if b, ok := b.(int64); ok {
			return a == float64(b)
		}
	}
	return a == b
}
