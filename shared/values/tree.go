package values

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/lists"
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

// Clone copies a plain tree in depth. The copy of nil is an empty tree.
func Clone(tree map[string]any) map[string]any {
	return MapScalars(tree, func(scalar any) any { return scalar }).(map[string]any)
}

// MapScalars copies a plain value, with change applied to each scalar and each null in it.
func MapScalars(value any, change func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for name, field := range value {
			copied[name] = MapScalars(field, change)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = MapScalars(item, change)
		}
		return copied
	}
	return change(value)
}

// EachText visits the strings in a plain value and the names of its keys, in no order.
func EachText(value any, visit func(text string)) {
	switch value := value.(type) {
	case string:
		visit(value)
	case []any:
		for _, item := range value {
			EachText(item, visit)
		}
	case map[string]any:
		for name, field := range value {
			visit(name)
			EachText(field, visit)
		}
	}
}

// Put returns a plain tree with value at path. It copies the maps on the way, and shares the rest with tree.
func Put(tree map[string]any, path Path, value any) map[string]any {
	copied := make(map[string]any, len(tree)+1)
	maps.Copy(copied, tree)
	if len(path) > 1 {
		branch, _ := tree[path[0]].(map[string]any)
		value = Put(branch, path[1:], value)
	}
	copied[path[0]] = value
	return copied
}

// PutAll is Put for the Path and the Value of many keys, with one copy of each map on their way.
func PutAll(tree map[string]any, keys []Key) map[string]any {
	copied := make(map[string]any, len(tree)+1)
	maps.Copy(copied, tree)
	below := map[string][]Key{}
	for _, key := range keys {
		if name := key.Path[0]; len(key.Path) > 1 {
			below[name] = append(below[name], Key{Path: key.Path[1:], Value: key.Value})
		} else {
			copied[name] = key.Value
			delete(below, name)
		}
	}
	for name, keys := range below {
		branch, _ := copied[name].(map[string]any)
		copied[name] = PutAll(branch, keys)
	}
	return copied
}

// Without returns a plain tree that lacks the key at path. It shares what it does not change with tree.
func Without(tree map[string]any, path Path) map[string]any {
	copied := maps.Clone(tree)
	if len(path) == 1 {
		delete(copied, path[0])
	} else if branch, ok := tree[path[0]].(map[string]any); ok {
		copied[path[0]] = Without(branch, path[1:])
	}
	return copied
}

// Walk calls visit for every key of a plain tree, in order.
func Walk(tree map[string]any, visit func(path Path, value any)) { walk(nil, tree, visit) }

func walk(path Path, tree map[string]any, visit func(Path, any)) {
	for _, name := range lists.Keys(tree) {
		if branch, ok := tree[name].(map[string]any); ok && len(branch) > 0 {
			walk(path.Child(name), branch, visit)
		} else {
			visit(path.Child(name), tree[name])
		}
	}
}

// Visit calls visit for all below a plain value, and then for the value itself. Each comes with the name of its field,
// which the items of a list share.
func Visit(field string, value any, visit func(field string, value any)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			Visit(field, item, visit)
		}
	case map[string]any:
		for name, below := range value {
			Visit(name, below, visit)
		}
	}
	visit(field, value)
}

// Depth counts the maps and lists on the longest way into a plain value.
func Depth(value any) int {
	deepest := 0
	switch value := value.(type) {
	case map[string]any:
		for _, field := range value {
			deepest = max(deepest, Depth(field))
		}
	case []any:
		for _, item := range value {
			deepest = max(deepest, Depth(item))
		}
	default:
		return 0
	}
	return deepest + 1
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
