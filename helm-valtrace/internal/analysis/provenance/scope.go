package provenance

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Owner returns the innermost subchart whose values hold path, or nil for the root chart.
func (t *Trace) Owner(path values.Path) *Subchart {
	var owner *Subchart
	for _, sub := range t.Subcharts {
		if path.HasPrefix(sub.Path) && (owner == nil || len(sub.Path) > len(owner.Path)) {
			owner = sub
		}
	}
	return owner
}

// Scope returns the path of the chart that a key belongs to.
func (t *Trace) Scope(path values.Path) values.Path {
	if owner := t.Owner(path); owner != nil {
		return owner.Path
	}
	return nil
}

// IsOff reports whether a key belongs to a subchart that is off.
func (t *Trace) IsOff(path values.Path) bool {
	owner := t.Owner(path)
	return owner != nil && !owner.Enabled
}

// IsChart reports whether path leads to all the values of a chart.
func (t *Trace) IsChart(path values.Path) bool { return len(t.Scope(path)) == len(path) }

// View is a key as one chart knows it.
type View struct {
	Chart *engine.Chart
	// Scope is the path of the chart, and Path that of the key inside it.
	Scope, Path values.Path
	Enabled     bool
}

// Views lists the charts whose values hold path, from the root inwards.
func (t *Trace) Views(path values.Path) []View {
	views := []View{{Chart: t.Chart.Chart, Path: path, Enabled: true}}
	for _, sub := range t.Subcharts {
		if path.HasPrefix(sub.Path) {
			views = append(views, View{Chart: sub.Chart, Scope: sub.Path, Path: path[len(sub.Path):], Enabled: sub.Enabled})
		}
	}
	return views
}

// Reach returns path and, if it is a global, its places in the subcharts that it is handed down to.
func (t *Trace) Reach(path values.Path) []values.Path {
	places := []values.Path{path}
	scope := t.Scope(path)
	if len(path) == len(scope) || path[len(scope)] != "global" {
		return places
	}
	for _, sub := range t.Subcharts {
		place := sub.Path.Child(path[len(scope):]...)
		isBelow := len(sub.Path) > len(scope) && sub.Path.HasPrefix(scope)
		if isBelow && !slices.ContainsFunc(places, place.Equal) {
			places = append(places, place)
		}
	}
	return places
}

// Source returns the path at which a value was set: for a global that was handed down, that of the chart above.
func (t *Trace) Source(path values.Path) values.Path {
	node := t.Find(path)
	if node == nil || node.Origin.Via != diag.ViaGlobal {
		return path
	}
	at := slices.Index(path, "global")
	for depth := range at {
		above := path[:depth].Child(path[at:]...)
		if source := t.Find(above); source != nil && source.Origin.Position() == node.Origin.Position() {
			return above
		}
	}
	return path
}

// IsSwitch reports whether path is a subchart's condition or tag, or leads to one.
func (t *Trace) IsSwitch(path values.Path) bool {
	return slices.ContainsFunc(t.Subcharts, func(sub *Subchart) bool {
		return slices.ContainsFunc(sub.Switches(), func(condition values.Path) bool { return condition.HasPrefix(path) })
	})
}
