package layer

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/values"
)

// Without returns the values as they would be if the lines that set some keys were removed.
// What a line has overridden comes back, and a map that has lost its last key goes with it.
func (s *Stack) Without(tree map[string]any, keys ...values.Path) map[string]any {
	return without(tree, s.Root, keys)
}

func without(tree map[string]any, root *values.Node, keys []values.Path) map[string]any {
	copied := maps.Clone(tree)
	remove := func(name string) {
		delete(copied, name)
		if node := root.Find(name); node != nil && len(node.Replaced) > 0 {
			copied[name] = node.Replaced[0].Plain()
		}
	}
	below := map[string][]values.Path{}
	for _, key := range keys {
		if len(key) > 1 {
			below[key[0]] = append(below[key[0]], key[1:])
		}
	}
	for name, keys := range below {
		if branch, _ := tree[name].(map[string]any); len(branch) > 0 {
			rest := without(branch, root.Find(name), keys)
			if copied[name] = rest; len(rest) == 0 {
				remove(name)
			}
		}
	}
	for _, key := range keys {
		if len(key) == 1 {
			remove(key[0])
		}
	}
	return copied
}

// InAnchor reports whether other keys may take their values from a key, which Without does not know.
func (s *Stack) InAnchor(key values.Path) bool {
	return slices.ContainsFunc(s.Layers, func(layer Layer) bool {
		node := layer.Root
		for _, name := range key {
			if node = node.Find(name); node == nil {
				return false
			}
			if node.Anchor != "" {
				return true
			}
		}
		return node.DefinesAnchor()
	})
}
