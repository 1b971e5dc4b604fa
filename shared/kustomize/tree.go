package kustomize

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

func mapAt(origin diag.Origin) *values.Node { return values.FromPlain(map[string]any{}, origin) }

func listOf(items ...*values.Node) *values.Node { return &values.Node{Kind: values.List, Items: items} }

// textAt is a text that is made from what a line says.
func textAt(text string, line *values.Node) *values.Node {
	return &values.Node{Kind: values.Scalar, Value: text, Text: text, Origin: line.Origin, ValueAt: line.ValueAt}
}

func viaPatch(node *values.Node) *values.Node {
	if node == nil {
		return nil
	}
	return values.Rewrite(node, func(n *values.Node) { n.Origin.Via = diag.ViaPatch })
}

// override returns the winner, with the loser among those that it has replaced. The loser may be nil.
func override(loser, winner *values.Node) *values.Node { return loser.With(nil, winner) }

// keys is the field that some keys lead to.
func keys(names ...string) manifest.Field { return manifest.Field(nil).Key(names...) }

// itemIn is the field of an item of a list, with the item's name. The item may be nil.
func itemIn(list manifest.Field, index int, item *values.Node) manifest.Field {
	return append(slices.Clip(list), manifest.Step{Name: manifest.NodeName(item), Index: index})
}

// put returns a tree that has a value at a field. It makes the maps and lists on the way, and changes no node.
func put(node *values.Node, field manifest.Field, value *values.Node) *values.Node {
	if len(field) == 0 {
		return value
	}
	step := field[0]
	below := put(step.In(node), field[1:], value)
	if node == nil || node.Kind == values.Null || node.Kind == values.Scalar {
		node = mapAt(value.Origin)
	}
	if !step.IsItem() {
		return node.WithField(step.Name, below)
	}
	if step.Index >= len(node.Items) {
		return withItems(node, slices.Concat(node.Items, []*values.Node{below}))
	}
	list := withItems(node, slices.Clone(node.Items))
	list.Items[step.Index] = below
	return list
}

func withItems(list *values.Node, items []*values.Node) *values.Node {
	copied := *list
	copied.Kind, copied.Items = values.List, items
	return &copied
}

// ItemOf is an item of one of a kustomization's lists. kustomize takes a key in any letter case, and then the item
// has no line.
func ItemOf(parent *values.Node, field string, i int) *values.Node {
	if items := parent.ItemsAt(field); i < len(items) {
		return items[i]
	}
	return &values.Node{Origin: parent.Origin, ValueAt: parent.Origin}
}
