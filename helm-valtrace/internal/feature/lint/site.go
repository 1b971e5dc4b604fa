package lint

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// site is a key or a list's item in the user's values.
type site struct {
	node  *values.Node
	field manifest.Field
	// route is the field with references.Item for each step into a list.
	route values.Path
	// above is the map or the list that holds it.
	above *site
	// text is set for a key inside a text that holds YAML, and is that key's name.
	text string
}

// String spells the key as --set does.
func (s *site) String() string { return s.field.String() }

func (s *site) name() string { return s.field[len(s.field)-1].Name }

func (s *site) isItem() bool { return s.field[len(s.field)-1].IsItem() }

// key ends at the first list, which is one key to Helm.
func (s *site) key() values.Path {
	if i := slices.Index(s.route, references.Item); i >= 0 {
		return s.route[:i]
	}
	return s.route
}

// spell names a key below this one.
func (s *site) spell(names ...string) string {
	if len(s.route) == 0 {
		return values.Path(names).String()
	}
	return s.String() + "." + values.Path(names).String()
}

// walkAll visits the keys and the items below. It goes into those for which visit returns true.
func (s *site) walkAll(visit func(*site) bool) {
	enter := func(node *values.Node, field manifest.Field, step string) {
		if below := (&site{node: node, field: field, route: s.route.Child(step), above: s}); visit(below) {
			below.walkAll(visit)
		}
	}
	for _, name := range s.node.Names() {
		enter(s.node.Fields[name], s.field.Key(name), name)
	}
	for i, item := range s.node.Items {
		enter(item, s.field.Item(i), references.Item)
	}
}

// walk is walkAll for the keys alone, also those in the items of lists.
func (s *site) walk(visit func(*site) bool) {
	s.walkAll(func(below *site) bool { return below.isItem() || visit(below) })
}
