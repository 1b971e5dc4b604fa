package values

import (
	"maps"
	"slices"
)

// Merge lays strong over weak, as Helm does with values files: maps merge, and all else replaces.
// A null stays in the tree, for the reader to act on. Either side may be nil; neither is changed.
func Merge(weak, strong *Node) *Node {
	switch {
	case strong == nil:
		return weak
	case weak == nil || weak.Kind != Map || strong.Kind != Map || weak.IsLeaf():
		return replace(weak, strong)
	}
	merged := *strong
	merged.Replaced = slices.Concat(strong.Replaced, weak.Replaced)
	merged.Fields = maps.Clone(weak.Fields)
	for name, field := range strong.Fields {
		merged.Fields[name] = Merge(weak.Fields[name], field)
	}
	return &merged
}

// With returns the tree with value at path in place of whatever was there, even a map.
// It makes the maps on the way, may be called on nil, and does not change n.
func (n *Node) With(path Path, value *Node) *Node {
	if len(path) == 0 {
		return replace(n, value)
	}
	parent := &Node{Kind: Map, Origin: value.Origin, ValueAt: value.Origin, Fields: map[string]*Node{}}
	if n != nil && n.Kind == Map {
		parent.Replaced = n.Replaced
		maps.Copy(parent.Fields, n.Fields)
	} else {
		parent = replace(n, parent)
	}
	parent.Fields[path[0]] = n.Find(path[0]).With(path[1:], value)
	return parent
}

func replace(loser, winner *Node) *Node {
	if loser == nil {
		return winner
	}
	node := *winner
	node.Replaced = slices.Concat(winner.Replaced, []*Node{loser}, loser.Replaced)
	return &node
}

// WithField returns a copy of a map with one field set, or removed if it is nil. Unlike With, it records no loser.
func (n *Node) WithField(name string, field *Node) *Node {
	copied := *n
	copied.Fields = make(map[string]*Node, len(n.Fields)+1)
	maps.Copy(copied.Fields, n.Fields)
	copied.Fields[name] = field
	if field == nil {
		delete(copied.Fields, name)
	}
	return &copied
}
