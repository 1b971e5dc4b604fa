package engine

import (
	"reflect"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/values"
)

// reach says how much is known of the computed values after an edit of the user's, without asking Helm.
type reach int

const (
	// exact edits change the computed values as they change the user's.
	exact reach = iota
	// local edits change their own keys and nothing else, but to what is for Helm to say.
	local
	// anywhere is for globals, and for keys that switch a subchart or hold all its values.
	anywhere
)

// wiring is what makes one key of a chart's values act on others.
type wiring struct {
	charts []*Chart
	// subcharts holds the names and aliases of the subcharts at every depth.
	subcharts  map[string]bool
	conditions []values.Path
	imports    bool
}

func wiringOf(root *Chart) *wiring {
	w := &wiring{charts: root.All(), subcharts: map[string]bool{}}
	for _, chart := range w.charts {
		for _, sub := range chart.Subcharts {
			w.subcharts[sub.Metadata.Name] = true
		}
		for _, dependency := range chart.Metadata.Dependencies {
			w.subcharts[KeyOf(dependency)] = true
			w.imports = w.imports || len(dependency.ImportValues) > 0
			w.conditions = append(w.conditions, Conditions(dependency)...)
		}
	}
	return w
}

// edits lists where two sets of the user's values differ. computed is what Helm made of the first.
func (w *wiring) edits(from, to, computed map[string]any) ([]replay.Edit, reach) {
	var edits []replay.Edit
	widest := exact
	var compare func(path values.Path, from, to, computed map[string]any)
	compare = func(path values.Path, from, to, computed map[string]any) {
		for name, value := range to {
			old, wasSet := from[name]
			if wasSet && replay.Same(old, value) {
				continue
			}
			at := path.Child(name)
			oldMap, wasMap := old.(map[string]any)
			newMap, isMap := value.(map[string]any)
			computedMap, hasMap := computed[name].(map[string]any)
			// Helm 4 treats the nulls in a subchart's defaults differently once the user names the subchart.
			if isMap && hasMap && (wasMap || !wasSet && !w.subcharts[name]) {
				compare(at, oldMap, newMap, computedMap)
			} else if !wasSet || !reflect.DeepEqual(old, value) {
				edits = append(edits, replay.Edit{Path: at, Value: value})
				widest = max(widest, w.reachOf(at, value))
			}
		}
		for name := range from {
			if _, isSet := to[name]; !isSet {
				edits = append(edits, replay.Edit{Path: path.Child(name)})
				widest = max(widest, w.reachOf(path.Child(name), nil))
			}
		}
	}
	compare(nil, from, to, computed)
	return edits, widest
}

func (w *wiring) reachOf(path values.Path, value any) reach {
	_, isMap := value.(map[string]any)
	result := exact
	if hasNull(value) || isMap && w.imports {
		result = local
	}
	// The key is taken as each chart on its way may see it.
	for ; len(path) > 0; path = path[1:] {
		isSwitch := slices.ContainsFunc(w.conditions, func(c values.Path) bool { return c.HasPrefix(path) })
		if isSwitch || path[0] == "global" || path[0] == "tags" {
			return anywhere
		}
		if isMap && w.hasDefaultsBelow(path) {
			result = local
		}
		if !w.subcharts[path[0]] {
			return result
		}
	}
	return anywhere
}

func (w *wiring) hasDefaultsBelow(path values.Path) bool {
	return slices.ContainsFunc(w.charts, func(chart *Chart) bool {
		value, _ := values.Lookup(chart.Values, path)
		below, _ := value.(map[string]any)
		return len(below) > 0
	})
}

// hasNull finds the nulls that Helm may act on. It leaves those in lists alone.
func hasNull(value any) bool {
	fields, isMap := value.(map[string]any)
	for _, field := range fields {
		if hasNull(field) {
			return true
		}
	}
	return value == nil || isMap && fields == nil
}
