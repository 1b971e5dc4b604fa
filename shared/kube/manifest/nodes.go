package manifest

import (
	"cmp"
	"strings"

	"kustz-valtrace/shared/values"
)

// In returns the part of a node that the step leads to, or nil. The node may be nil.
func (s Step) In(node *values.Node) *values.Node {
	if !s.IsItem() {
		return node.Find(s.Name)
	}
	if items := node.ItemsAt(); s.Index < len(items) {
		return items[s.Index]
	}
	return nil
}

// NodeName is ItemName for an item that has its origins. It may be nil.
func NodeName(item *values.Node) string { return cmp.Or(item.TextAt("mountPath"), item.TextAt("name")) }

// NodeIn is In for an object that has its origins.
func (f Field) NodeIn(node *values.Node) *values.Node {
	for _, step := range f {
		node = step.In(node)
	}
	return node
}

// WalkNodes visits a node, which may be nil, and all below it in order. Its steps into lists have no names.
func WalkNodes(node *values.Node, visit func(Field, *values.Node)) { walkNodes(nil, node, visit) }

func walkNodes(at Field, node *values.Node, visit func(Field, *values.Node)) {
	if node == nil {
		return
	}
	visit(at, node)
	for _, name := range node.Names() {
		walkNodes(at.Key(name), node.Fields[name], visit)
	}
	for i, item := range node.Items {
		walkNodes(at.Item(i), item, visit)
	}
}

// OpenListNodes is OpenLists for objects that have their origins.
func OpenListNodes(objects ...*values.Node) (opened []*values.Node) {
	for _, object := range objects {
		if object.Find("items") != nil && strings.HasSuffix(object.TextAt("kind"), "List") {
			opened = append(opened, OpenListNodes(object.ItemsAt("items")...)...)
		} else {
			opened = append(opened, object)
		}
	}
	return opened
}

// Within reports whether a field, as String or Named spells it, is another one or lies below that.
func Within(field, outer string) bool {
	rest, ok := strings.CutPrefix(field, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
