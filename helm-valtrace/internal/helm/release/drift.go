package release

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/valuediff"
	"kustz-valtrace/shared/values"
)

// Drift is one key on which a release and the files that should describe it disagree.
type Drift struct {
	Key  string      `json:"key" secret:"key"`
	Path values.Path `json:"path"`
	// In is "release" or "files" for a key that only one side has, and otherwise "both".
	In       string `json:"in" secret:"none"`
	Deployed any    `json:"deployed"`
	Files    any    `json:"files"`
	// Origin is the place in the files, or the release if they do not have the key.
	Origin diag.Origin `json:"origin"`
	// Parts is filled when the drift is redacted, for a list or a long text. They lead from the release to the files.
	Parts []valuediff.Change `json:"parts,omitempty"`

	node *values.Node
}

// Prepare looks inside the value.
func (d *Drift) Prepare(r *secret.Redactor) {
	d.Parts = valuediff.Changes(r, d.Path, d.Deployed, d.Files, d.node)
}

// planned is the state that a trace describes.
func planned(t *provenance.Trace) state {
	s := state{user: t.User.Values, rendered: t.Values}
	for _, sub := range t.Subcharts {
		if sub.Enabled {
			s.subcharts = append(s.subcharts, sub.Path)
		}
	}
	return s
}

// stateWith returns the release's state. The chart of the trace adds the subcharts that left no sign in the release.
func (r *Release) stateWith(t *provenance.Trace) state {
	to := planned(t)
	from := r.state(to.subcharts...)
	for _, sub := range t.Subcharts {
		// An undeclared subchart has no switch: it was on if its parent was.
		parentOn := len(sub.Path) == 1 || within(sub.Path, from.subcharts)
		if sub.Dependency == nil && parentOn && !r.stores(sub.Path) {
			from.subcharts = append(from.subcharts, sub.Path)
			from.unstored = append(from.unstored, sub.Path)
		}
	}
	return from
}

// Drift compares the release with a chart and its values files: the user's values, and the defaults beneath them.
func (r *Release) Drift(t *provenance.Trace) []Drift {
	sides := map[values.ChangeKind]string{values.Removed: "release", values.Added: "files", values.Changed: "both"}
	drift := []Drift{}
	add := func(change values.Change, node *values.Node) {
		one := Drift{
			Key:      change.Key,
			Path:     change.Path,
			In:       sides[change.Change],
			Deployed: change.From,
			Files:    change.To,
			Origin:   r.Origin(),
		}
		if node != nil && change.Change != values.Removed {
			one.Origin, one.node = node.Origin, node
		}
		drift = append(drift, one)
	}
	for _, change := range values.Diff(r.User, t.User.Values) {
		add(change, t.User.Root.Find(change.Path...))
	}
	for _, change := range changes(r.stateWith(t), planned(t)) {
		if change.Cause == ByDefault {
			add(change.Change, t.Find(change.Path))
		}
	}
	slices.SortStableFunc(drift, func(a, b Drift) int { return slices.Compare(a.Path, b.Path) })
	return drift
}

// ChangesTo lists what an upgrade to the values of a trace would change.
func (r *Release) ChangesTo(t *provenance.Trace) []Change {
	list := changes(r.stateWith(t), planned(t))
	for i, change := range list {
		if node := t.Find(change.Path); node != nil {
			list[i].Origin, list[i].node = &node.Origin, node
		}
	}
	return list
}

// RenderedWith is Rendered, helped by the chart's list of subcharts.
func (r *Release) RenderedWith(t *provenance.Trace) map[string]any { return r.stateWith(t).rendered }

// Place gives each key the file and line that hold its deployed value, or the release itself if none does.
func (r *Release) Place(keys []Key, t *provenance.Trace) {
	for i, key := range keys {
		deployed := key.Value
		node := t.Find(key.Path)
		if key.Rendered != nil {
			deployed = *key.Rendered
		} else if key.Status != Default {
			deployed, _ = values.Lookup(r.User, key.Path)
			node = t.User.Root.Find(key.Path...)
		}
		keys[i].Origin = new(r.Origin())
		if node != nil && values.Equal(node.Plain(), deployed) {
			keys[i].Origin = &node.Origin
		}
	}
}

// Place gives a change the line that holds its new value, if the files of a trace still have one.
func (c *Change) Place(t *provenance.Trace) {
	node := t.Find(c.Path)
	if c.Change.Change == values.Removed { // by a null
		node = t.User.Root.Find(c.Path...)
	}
	if node == nil || !values.Equal(node.Plain(), c.To) {
		return
	}
	if c.Cause == ByRollback || node.Origin.IsUser() == (c.Cause == ByUser) {
		c.Origin, c.node = &node.Origin, node
	}
}
