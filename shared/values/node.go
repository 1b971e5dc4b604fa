package values

import (
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// Kind is the shape of a value.
type Kind int

// The shapes.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "a single value", "a list", "a map"}[k]
}

// KindOf returns the shape of a plain value.
func KindOf(value any) Kind {
	switch value.(type) {
	case nil:
		return Null
	case []any:
		return List
	case map[string]any:
		return Map
	}
	return Scalar
}

// Node is a value that knows where it came from. Trees share nodes, so a finished node is never changed.
type Node struct {
	Kind   Kind
	Value  any              // of a Scalar
	Text   string           // of a Scalar or Null, as it was typed: 1.10 where Value is 1.1
	Quoted bool             // Text stood in quotes or in a block
	Tag    string           // a YAML tag that was written out, such as !!str
	Anchor string           // the name of its YAML anchor, here where it is defined
	Items  []*Node          // of a List
	Fields map[string]*Node // of a Map

	// Origin is the place of the value's key, or of the item in a list. It ends where the value ends.
	Origin diag.Origin
	// ValueAt is the place of the value itself.
	ValueAt diag.Origin
	// Replaced holds the values that lost to this one, strongest first.
	Replaced []*Node
	// Uses are the variables and the inputs that were filled into it.
	Uses []Use
	// Alias is the innermost of the YAML aliases that have brought it here, or nil.
	Alias *Alias
}

// Alias is the place of a *name, as a value or after a <<.
type Alias struct {
	At diag.Origin
	// Outer has brought in the map or the list in which this one stands. It may be nil.
	Outer *Alias
}

// FromPlain copies a plain value, and gives all its parts one origin.
func FromPlain(value any, origin diag.Origin) *Node {
	node := &Node{Kind: KindOf(value), Origin: origin, ValueAt: origin}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		node.Fields = make(map[string]*Node, len(value))
		for name, field := range value {
			node.Fields[name] = FromPlain(field, origin)
		}
	case []any:
		for _, item := range value {
			node.Items = append(node.Items, FromPlain(item, origin))
		}
	default:
		node.Value, node.Text = value, fmt.Sprint(value)
	}
	return node
}

// Plain returns the value without its origins, as a new tree.
func (n *Node) Plain() any { return n.PlainBy(func(scalar *Node) any { return scalar.Value }) }

// PlainBy is Plain for a reader that types the scalars and the nulls in its own way.
func (n *Node) PlainBy(read func(scalar *Node) any) any {
	switch n.Kind {
	case Map:
		tree := make(map[string]any, len(n.Fields))
		for name, field := range n.Fields {
			tree[name] = field.PlainBy(read)
		}
		return tree
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.PlainBy(read)
		}
		return items
	}
	return read(n)
}

// Tree is Plain for a map.
func (n *Node) Tree() map[string]any {
	tree := make(map[string]any, len(n.Fields))
	for name, field := range n.Fields {
		tree[name] = field.Plain()
	}
	return tree
}

// Names lists a map's keys in order.
func (n *Node) Names() []string { return lists.Keys(n.Fields) }

// Parts lists the fields in the order of their names, and the items.
func (n *Node) Parts() []*Node {
	return append(lists.Map(n.Names(), func(name string) *Node { return n.Fields[name] }), n.Items...)
}

// IsLeaf reports whether the node is a key: anything but a map with something in it.
func (n *Node) IsLeaf() bool { return len(n.Fields) == 0 }

// DefinesAnchor reports whether the node, or any below it, has a YAML anchor.
func (n *Node) DefinesAnchor() bool { return n.Contains(func(n *Node) bool { return n.Anchor != "" }) }

// Contains reports whether the node, or any below it, passes a test.
func (n *Node) Contains(test func(*Node) bool) bool {
	found := test(n) || slices.ContainsFunc(n.Items, func(item *Node) bool { return item.Contains(test) })
	for _, field := range n.Fields {
		found = found || field.Contains(test)
	}
	return found
}

// Each calls visit for the node and all below it, in no order.
func (n *Node) Each(visit func(*Node)) {
	visit(n)
	for _, item := range n.Items {
		item.Each(visit)
	}
	for _, field := range n.Fields {
		field.Each(visit)
	}
}

// Walk calls visit for every field below a map, in order, and goes into those for which it returns true.
func (n *Node) Walk(visit func(path Path, field *Node) bool) { n.walk(nil, visit) }

func (n *Node) walk(path Path, visit func(Path, *Node) bool) {
	for _, name := range n.Names() {
		if field, at := n.Fields[name], path.Child(name); visit(at, field) {
			field.walk(at, visit)
		}
	}
}

// TextAt returns the text of the scalar at path, as it was typed, or "". It may be called on nil.
func (n *Node) TextAt(path ...string) string {
	n = n.Find(path...)
	if n == nil || n.Kind != Scalar {
		return ""
	}
	return n.Text
}

// TextsAt is TextAt for each item of the list at path.
func (n *Node) TextsAt(path ...string) []string {
	return lists.Map(n.ItemsAt(path...), func(item *Node) string { return item.Text })
}

// PairsAt is TextAt for each field of the map at path, such as an object's labels.
func (n *Node) PairsAt(path ...string) map[string]string {
	pairs := map[string]string{}
	if n = n.Find(path...); n != nil {
		for name, field := range n.Fields {
			pairs[name] = field.Text
		}
	}
	return pairs
}

// ItemsAt returns the items of the list at path, or nil. It may be called on nil.
func (n *Node) ItemsAt(path ...string) []*Node {
	n = n.Find(path...)
	if n == nil {
		return nil
	}
	return n.Items
}

// Find returns the node at path, or nil. It may be called on nil.
func (n *Node) Find(path ...string) *Node {
	for _, name := range path {
		if n == nil {
			break
		}
		n = n.Fields[name]
	}
	return n
}
