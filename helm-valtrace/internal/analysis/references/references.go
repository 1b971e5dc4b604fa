// Package references works out, from the text of the templates, which values they can read under any values.
//
// It follows with, range, variables, include, dict and merge, and a value that a helper returns as YAML or JSON. Where
// it loses track of a value, it takes all below that value as read, so it errs towards "read". What a render really
// depends on is package probe's question.
package references

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Verdict says whether the templates can read a key.
type Verdict int

// The verdicts, weakest first.
const (
	// Unread keys cannot reach any template.
	Unread Verdict = iota
	// Maybe is for a chart that has no templates, or that passes all of its values somewhere, as to a checksum.
	Maybe
	// Passed keys lie in a map that is used whole or walked through.
	Passed
	// Named keys are spelled out in a template.
	Named
)

// anyName stands for every key of a map and every item of a list.
const anyName = "\xff"

// Use is a set of things that templates do with a key itself.
type Use int

// The uses.
const (
	// Printed keys are written out as text, as opposed to as YAML or through int.
	Printed Use = 1 << iota
	// Tested keys are taken for true or false.
	Tested
	// Inspected keys are compared with something, or asked for their type.
	Inspected
)

// node is one key in the tree of what is read.
type node struct {
	below map[string]*node
	// whole says that all below it may be read.
	whole bool
	use   Use
	// isChart marks the top of a chart's values.
	isChart bool
}

func (n *node) child(name string) *node {
	if n.below[name] == nil {
		if n.below == nil {
			n.below = map[string]*node{}
		}
		n.below[name] = &node{}
	}
	return n.below[name]
}

func (n *node) at(path values.Path) *node {
	for _, name := range path {
		n = n.child(name)
	}
	return n
}

// Index holds what the templates of the charts that are on can read.
type Index struct {
	root *node
	// scopes are the paths of those charts.
	scopes []values.Path
	// words returns every word of their templates.
	words func() map[string]bool
}

// Of returns the verdict on a key. A global is read if any chart that it is handed down to reads it.
func (x *Index) Of(key values.Path) Verdict {
	verdict := Unread
	for _, place := range x.places(key) {
		verdict = max(verdict, x.root.verdict(place))
	}
	return verdict
}

func (n *node) verdict(key values.Path) Verdict {
	if n == nil {
		return Unread
	}
	if len(key) == 0 {
		return Named
	}
	// indirect is the most that can be said of a key that is read without being named.
	indirect := Passed
	if n.isChart {
		indirect = Maybe
	}
	byName := n.below[key[0]].verdict(key[1:])
	if n.whole {
		return max(byName, indirect)
	}
	byComputedName := n.below[anyName].verdict(key[1:])
	return max(byName, min(indirect, byComputedName))
}

// Item is the step from a list to any of its items. Every method of Index takes it in a key.
const Item = anyName

// Uses returns what the templates may do with a key.
func (x *Index) Uses(key values.Path) Use {
	var use Use
	for _, n := range x.nodes(key) {
		use |= n.use
	}
	return use
}

// Prints reports whether a template may write the key out as text.
func (x *Index) Prints(key values.Path) bool { return x.Uses(key)&Printed != 0 }

// Names lists the keys that templates spell out in the map at path.
func (x *Index) Names(path values.Path) []string {
	var names []string
	for _, n := range x.nodes(path) {
		for name := range n.below {
			if name != anyName {
				names = append(names, name)
			}
		}
	}
	return lists.Unique(names)
}

// NamesAny reports whether Names would list any key.
func (x *Index) NamesAny(path values.Path) bool {
	return slices.ContainsFunc(x.nodes(path), func(n *node) bool {
		return len(n.below) > 1 || len(n.below) == 1 && n.below[anyName] == nil
	})
}

// Spells reports whether a name stands anywhere in the templates, also where its value could not be followed.
func (x *Index) Spells(name string) bool {
	words := x.words()
	for word := range strings.FieldsFuncSeq(name, partsWords) {
		if !words[word] {
			return false
		}
	}
	return true
}

// nodes returns the nodes that a key reaches, by its own names or by computed ones.
func (x *Index) nodes(key values.Path) []*node {
	var found []*node
	for _, place := range x.places(key) {
		found = x.root.appendReached(found, place)
	}
	return found
}

func (n *node) appendReached(found []*node, key values.Path) []*node {
	switch {
	case n == nil:
		return found
	case len(key) == 0:
		return append(found, n)
	case key[0] != anyName:
		found = n.below[key[0]].appendReached(found, key[1:])
	}
	return n.below[anyName].appendReached(found, key[1:])
}

// places lists the key and, for a global, its copies in the subcharts.
func (x *Index) places(key values.Path) []values.Path {
	places := []values.Path{key}
	if i := slices.Index(key, "global"); i >= 0 {
		for _, scope := range x.scopes {
			if len(scope) > i && scope.HasPrefix(key[:i]) {
				places = append(places, scope.Child(key[i:]...))
			}
		}
	}
	return places
}
