package where

import (
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/values"
)

// allValues returns the values with those that the chart has in store: the defaults of the subcharts that are off,
// and those of a library, which its parent takes for its own.
func allValues(t *provenance.Trace) map[string]any {
	tree := t.Values
	for _, sub := range t.Subcharts {
		at := sub.Path
		if sub.Enabled && sub.Chart.Metadata.Type == "library" {
			at = at[:len(at)-1]
		} else if sub.Enabled {
			continue
		}
		defaults := values.Without(sub.Chart.Values, values.Path{"global"})
		tree = loader.MergeMaps(nested(at, defaults), tree)
	}
	return tree
}

// nested returns the tree that has a value at a path. With no path, the value must be a tree itself.
func nested(path values.Path, value any) map[string]any {
	if tree, _ := value.(map[string]any); len(path) == 0 {
		return tree
	}
	return values.Put(nil, path, value)
}

// allKeys lists each key and each map of the values, and the keys that only the templates name.
func allKeys(t *provenance.Trace, index *references.Index, tree map[string]any) []values.Path {
	var keys []values.Path
	var visit func(at values.Path, fields map[string]any)
	visit = func(at values.Path, fields map[string]any) {
		names := slices.AppendSeq(index.Names(at), maps.Keys(fields))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			key := at.Child(name)
			if owner := t.Owner(at); owner != nil && (name == "global" || owner.Chart.Metadata.Type == "library") {
				continue // these are set on the parent
			}
			keys = append(keys, key)
			if below, isMap := fields[name].(map[string]any); isMap || fields[name] == nil && len(key) < deepestPlace {
				visit(key, below)
			}
		}
	}
	visit(nil, tree)
	return keys
}

func (f *finder) valueOf(key values.Path) any {
	current, _ := values.Lookup(f.values, key)
	return current
}

func (f *finder) mayHoldKeys(key values.Path) bool {
	current := f.valueOf(key)
	return current == nil || values.KindOf(current) == values.Map
}

// isDocumented reports whether some values.yaml has a key.
func (f *finder) isDocumented(key values.Path) bool {
	return slices.ContainsFunc(f.Trace.Views(key), func(view provenance.View) bool {
		_, isThere := values.Lookup(view.Chart.Values, view.Path)
		return isThere
	})
}
