package release

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/valuediff"
	"kustz-valtrace/shared/values"
)

// Cause says why a value changed.
type Cause string

// The causes.
const (
	ByUser     Cause = "user"
	ByDropping Cause = "override-dropped"
	ByDefault  Cause = "chart-default"
	BySubchart Cause = "subchart-switched"
	ByRollback Cause = "rollback"
)

// Change is one value that differs between two states of a release.
type Change struct {
	values.Change
	Cause Cause `json:"cause"`
	// Origin is the place of the new value, where that is known.
	Origin *diag.Origin `json:"origin,omitempty"`
	// Parts is filled when the change is redacted, for a list or a long text.
	Parts []valuediff.Change `json:"parts,omitempty"`

	// node holds the new value, where that is known.
	node *values.Node
}

// Prepare looks inside the value.
func (c *Change) Prepare(r *secret.Redactor) {
	c.Parts = valuediff.Changes(r, c.Path, c.From, c.To, c.node)
}

// state is a release's values, stored or planned.
type state struct {
	user, rendered map[string]any
	// subcharts are those that are on, and unstored those among them whose defaults are not known.
	subcharts, unstored []values.Path
}

func (r *Release) state(more ...values.Path) state {
	return state{
		user:      r.User,
		rendered:  r.Rendered(more...),
		subcharts: slices.Concat(r.Subcharts, r.storedAmong(more)),
		unstored:  r.Unstored(),
	}
}

// Changes compares two revisions.
func Changes(from, to *Release) []Change {
	list := changes(from.state(to.Subcharts...), to.state(from.Subcharts...))
	if to.RollbackTo > 0 && from.Revision == to.Revision-1 {
		for i := range list {
			list[i].Cause = ByRollback
		}
	}
	return list
}

func changes(from, to state) []Change {
	list := []Change{}
	for _, change := range values.Diff(from.rendered, to.rendered) {
		cause := causeOf(change.Path, from, to)
		// A release cannot tell the defaults of such a subchart, nor a null from no key inside any.
		unknown := within(change.Path, from.unstored) || within(change.Path, to.unstored) ||
			change.From == nil && change.To == nil && within(change.Path, to.subcharts)
		if cause != ByDefault || !unknown {
			list = append(list, Change{Change: change, Cause: cause})
		}
	}
	return list
}

func causeOf(path values.Path, from, to state) Cause {
	for _, sub := range slices.Concat(from.subcharts, to.subcharts) {
		switched := slices.ContainsFunc(from.subcharts, sub.Equal) != slices.ContainsFunc(to.subcharts, sub.Equal)
		if path.HasPrefix(sub) && switched && !sets(from.user, path) && !sets(to.user, path) {
			return BySubchart
		}
	}
	// A subchart's global may have been set on any chart above it.
	sources := []values.Path{path}
	if i := slices.Index(path, "global"); i > 0 && within(path, to.subcharts) {
		for depth := range i {
			sources = append(sources, path[:depth].Child(path[i:]...))
		}
	}
	for _, source := range sources {
		old, had := setting(from.user, source)
		now, has := setting(to.user, source)
		switch {
		// An unchanged null counts too: it shows once --reuse-values has removed its default.
		case has && (!had || now == nil || !values.Equal(old, now)):
			return ByUser
		case had && !has:
			return ByDropping
		}
	}
	return ByDefault
}

func within(path values.Path, subcharts []values.Path) bool {
	return slices.ContainsFunc(subcharts, path.HasPrefix)
}

// setting returns what the user's values say about a key: its value, or the scalar or null that stands above it.
func setting(user map[string]any, path values.Path) (any, bool) {
	var value any = user
	for _, name := range path {
		branch, isMap := value.(map[string]any)
		if !isMap {
			break
		}
		var ok bool
		if value, ok = branch[name]; !ok {
			return nil, false
		}
	}
	return value, true
}

func sets(user map[string]any, path values.Path) bool {
	_, ok := setting(user, path)
	return ok
}
