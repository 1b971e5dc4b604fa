package lint

import (
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/values"
)

// spot is a key in a layer, which may lie inside a list's item.
type spot struct {
	node *values.Node
	// route has references.Item for each step into a list.
	route values.Path
	// above is the map or the list that holds it, and index its place in that list.
	above *spot
	index int
}

// key ends at the first list, which is one key to Helm.
func (s *spot) key() values.Path {
	if i := slices.Index(s.route, references.Item); i >= 0 {
		return s.route[:i]
	}
	return s.route
}

// String spells the key as --set does.
func (s *spot) String() string {
	if len(s.route) == 0 {
		return ""
	}
	if _, name := split(s.route); name != references.Item {
		return s.above.spell(name)
	}
	return fmt.Sprintf("%s[%d]", s.above, s.index)
}

// spell names a key below this one.
func (s *spot) spell(names ...string) string {
	if len(s.route) == 0 {
		return values.Path(names).String()
	}
	return s.String() + "." + values.Path(names).String()
}

// walk visits the keys below, also in the items of lists. It goes into those for which visit returns true.
func (s *spot) walk(visit func(*spot) bool) {
	for _, name := range s.node.Names() {
		if key := (&spot{node: s.node.Fields[name], route: s.route.Child(name), above: s}); visit(key) {
			key.walk(visit)
		}
	}
	for i, item := range s.node.Items {
		(&spot{node: item, route: s.route.Child(references.Item), above: s, index: i}).walk(visit)
	}
}

// Stray is a key of the user's that the chart has no use for.
type Stray struct {
	Path values.Path
	Node *values.Node
	// Sure is false if the chart passes all its values somewhere, or has no templates to learn from.
	Sure bool
}

// Strays returns the topmost keys of a layer that no default, comment, schema, condition or template knows.
func (v Vocabulary) Strays(root *values.Node) []Stray {
	var strays []Stray
	open := v.open(&Cache{})
	open.eachUnknown(root, func(key *spot, use standing) bool {
		if use != accepted && !slices.Contains(key.route, references.Item) {
			strays = append(strays, Stray{key.route, key.node, use == unread && !isGlobal(key.route)})
		}
		return use == accepted
	})
	return strays
}

// standing is what may become of a key that the chart does not name.
type standing int

const (
	// accepted keys lie where the chart takes any name, as in a map that a template passes on whole.
	accepted standing = iota
	// doubtful keys go only where all the chart's values go.
	doubtful
	// unread keys reach no template.
	unread
)

// isGlobal keys are judged mildly, because one file of globals often serves many charts.
func isGlobal(route values.Path) bool { return slices.Contains(route, "global") }

// eachUnknown visits the keys that the chart does not name. It goes into those for which visit returns true.
func (v *vocabulary) eachUnknown(root *values.Node, visit func(*spot, standing) bool) {
	(&spot{node: root}).walk(func(key *spot) bool {
		if v.knows(key.route) {
			return true
		}
		// A key that holds an anchor is there for the anchor's sake.
		return !key.node.DefinesAnchor() && visit(key, v.standing(key.route))
	})
}

func (v *vocabulary) standing(route values.Path) standing {
	parent, _ := split(route)
	switch verdict := v.Reads.Of(route); {
	case verdict == references.Passed, v.Trace.IsOff(route), v.allows(route), !v.hasFixedKeys(parent):
		return accepted
	case verdict == references.Maybe:
		return doubtful
	}
	return unread
}

// hasFixedKeys reports whether the chart says which keys a map has. An empty default alone invites any.
func (v *vocabulary) hasFixedKeys(route values.Path) bool {
	if v.Trace.IsChart(route) || route[len(route)-1] == "global" {
		return true
	}
	hasKeys := func(n *values.Node) bool { return !n.IsLeaf() }
	if v.Trace.IsSwitch(route) && len(v.known(route).names) > 0 || slices.ContainsFunc(v.defaults(route), hasKeys) {
		return true
	}
	return len(v.known(route).names) > 0 && v.Reads.NamesAny(route)
}
