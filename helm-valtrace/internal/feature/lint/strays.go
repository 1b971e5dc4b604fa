package lint

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/values"
)

// Stray is a key of the user's that the chart has no use for.
type Stray struct {
	Path values.Path
	Node *values.Node
	// Sure is false if the chart passes all its values somewhere, or has no templates to learn from.
	Sure bool
}

// Strays returns the topmost keys of the user's that no default, comment, schema, condition or template knows.
func Strays(ctx context.Context, t *provenance.Trace, schemas *schema.Set) []Stray {
	var strays []Stray
	words := newVocabulary(t, references.Scan(ctx, t), schemas, &Cache{})
	words.eachUnknown(t.User.Root, func(key *site, use keyUse) bool {
		if use != accepted && !slices.Contains(key.route, references.Item) {
			strays = append(strays, Stray{key.route, key.node, use == unread && !isGlobal(key.route)})
		}
		return use == accepted
	})
	return strays
}

// keyUse is what may become of a key that the chart does not name.
type keyUse int

const (
	// accepted keys lie where the chart takes any name, as in a map that a template passes on whole.
	accepted keyUse = iota
	// doubtful keys go only where all the chart's values go.
	doubtful
	// unread keys reach no template.
	unread
)

// isGlobal keys are judged mildly, because one file of globals often serves many charts.
func isGlobal(route values.Path) bool { return slices.Contains(route, "global") }

// eachUnknown visits the keys that the chart does not name. It goes into those for which visit returns true.
func (v *vocabulary) eachUnknown(root *values.Node, visit func(*site, keyUse) bool) {
	(&site{node: root}).walk(func(key *site) bool {
		if v.knows(key.route) {
			return true
		}
		// A key that holds an anchor is there for the anchor's sake.
		return !key.node.DefinesAnchor() && visit(key, v.useOf(key.route))
	})
}

func (v *vocabulary) useOf(route values.Path) keyUse {
	parent, _ := split(route)
	switch verdict := v.reads.Of(route); {
	case verdict == references.Passed, v.trace.IsOff(route), v.allows(route), !v.hasFixedKeys(parent):
		return accepted
	case verdict == references.Maybe:
		return doubtful
	}
	return unread
}

// hasFixedKeys reports whether the chart says which keys a map has. An empty default alone invites any.
func (v *vocabulary) hasFixedKeys(route values.Path) bool {
	if v.trace.IsChart(route) || route[len(route)-1] == "global" {
		return true
	}
	hasKeys := func(n *values.Node) bool { return !n.IsLeaf() }
	if v.trace.IsSwitch(route) && len(v.known(route).names) > 0 || slices.ContainsFunc(v.defaults(route), hasKeys) {
		return true
	}
	return len(v.known(route).names) > 0 && v.reads.NamesAny(route)
}
