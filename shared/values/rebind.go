package values

import (
	"maps"
	"slices"
	"strconv"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// Rebind gives a value that a tool has made from a tree the origins of that tree. The value decides.
// changed is called for each single value that differs, and may edit now. before is nil for a new key, which has
// its parent's origin. In a path, an item of a list is its index.
func Rebind(value any, tree *Node, changed func(path Path, before, now *Node)) *Node {
	return rebinder{changed: changed}.bind(nil, value, tree, tree)
}

// RebindShared is Rebind for a result that is only read. Below its root it shares the nodes that stay as they are.
func RebindShared(value any, tree *Node, changed func(path Path, before, now *Node)) *Node {
	return new(*rebinder{changed: changed, shares: true}.bind(nil, value, tree, tree))
}

type rebinder struct {
	changed func(path Path, before, now *Node)
	shares  bool
}

func (r rebinder) bind(path Path, value any, before, parent *Node) *Node {
	now := Node{Origin: parent.Origin, ValueAt: parent.Origin}
	if before != nil {
		now = *before
	}
	now.Kind, now.Fields, now.Items, now.Value = KindOf(value), nil, nil, nil
	switch value := value.(type) {
	case map[string]any:
		now.Fields = make(map[string]*Node, len(value))
		for name, field := range value {
			now.Fields[name] = r.bind(path.Child(name), field, before.Find(name), &now)
		}
	case []any:
		for i, item := range value {
			earlier := matchItem(before, i, item, len(value))
			now.Items = append(now.Items, r.bind(path.Child(strconv.Itoa(i)), item, earlier, &now))
		}
	default:
		now.Value = value
		if before == nil || before.Kind != now.Kind || !Equal(before.Value, value) {
			now.Text = FromPlain(value, now.Origin).Text
			r.changed(path, before, &now)
		}
	}
	if r.shares && before != nil && now.isCopyOf(before) {
		return before
	}
	return &now
}

// isCopyOf reports whether two nodes say the same, and hold the very same nodes.
func (n *Node) isCopyOf(other *Node) bool {
	return n.Kind == other.Kind && n.Value == other.Value && n.Text == other.Text && n.Quoted == other.Quoted &&
		n.Tag == other.Tag && n.Anchor == other.Anchor && n.Alias == other.Alias &&
		n.Origin == other.Origin && n.ValueAt == other.ValueAt &&
		slices.Equal(n.Items, other.Items) && maps.Equal(n.Fields, other.Fields) &&
		slices.Equal(n.Replaced, other.Replaced) && slices.Equal(n.Uses, other.Uses)
}

// matchItem finds what an item was. A patch merges some lists by name, so it may be of a list that was replaced.
func matchItem(list *Node, i int, item any, length int) *Node {
	if list == nil {
		return nil
	}
	if len(list.Items) == length && (len(list.Replaced) == 0 || Equal(list.Items[i].Plain(), item)) {
		return list.Items[i]
	}
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	var named *Node
	for _, version := range slices.Concat([]*Node{list}, list.Replaced) {
		for _, candidate := range version.Items {
			if Equal(candidate.Plain(), item) && named == nil {
				return candidate
			}
			if name != "" && candidate.TextAt("name") == name {
				named = Merge(candidate, named)
			}
		}
	}
	if named == nil && i < len(list.Items) {
		return list.Items[i]
	}
	return named
}

// Rewrite copies a tree, and lets change edit each node of the copy.
func Rewrite(node *Node, change func(*Node)) *Node { return rewrite(node, change, false) }

// RewriteShared is Rewrite for a result that is only read. It shares the nodes that stay as they are.
func RewriteShared(node *Node, change func(*Node)) *Node { return rewrite(node, change, true) }

func rewrite(node *Node, change func(*Node), shares bool) *Node {
	copied := *node
	if node.Fields != nil {
		copied.Fields = make(map[string]*Node, len(node.Fields))
	}
	for name, field := range node.Fields {
		copied.Fields[name] = rewrite(field, change, shares)
	}
	copied.Items = slices.Clone(node.Items)
	for i, item := range node.Items {
		copied.Items[i] = rewrite(item, change, shares)
	}
	if change(&copied); shares && copied.isCopyOf(node) {
		return node
	}
	return &copied
}

// WithOrigins returns a tree with each origin changed, also those of the values that lost in it.
func WithOrigins(tree *Node, change func(diag.Origin) diag.Origin) *Node {
	mayMove := func(n *Node) bool {
		return change(n.Origin) != n.Origin || change(n.ValueAt) != n.ValueAt || len(n.Replaced) > 0
	}
	if !tree.Contains(mayMove) {
		return tree
	}
	return RewriteShared(tree, func(n *Node) {
		n.Origin, n.ValueAt = change(n.Origin), change(n.ValueAt)
		n.Replaced = lists.Map(n.Replaced, func(loser *Node) *Node { return WithOrigins(loser, change) })
	})
}
