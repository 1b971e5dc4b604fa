package lint

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// empties applies null-wipes and no-effect to the nulls and the empty maps of the user's layers.
func (l *linter) empties() {
	var idle []*removal
	l.User.Root.Walk(func(key values.Path, node *values.Node) bool {
		if l.Trace.IsOff(key) && !l.Trace.IsChart(key) {
			return false
		}
		if node.Kind != values.Null {
			return true
		}
		if finding := l.null(key, node); finding != nil {
			idle = append(idle, &removal{key: slices.Clone(key), finding: finding})
		}
		return true
	})
	l.tryRemovals(idle)
	l.adviseRemovals(idle)
	for _, null := range idle {
		if null.effect == changesOutput { // as when a template asks hasKey, or ranges over the map
			l.findings = slices.DeleteFunc(l.findings, func(f *diag.Finding) bool { return f == null.finding })
		}
	}
	for _, layer := range l.User.Layers {
		layer.Root.Walk(func(key values.Path, node *values.Node) bool {
			bracesInSet := layer.IsAssignment && len(node.Items) == 1 && node.Items[0].Value == ""
			if node.Kind == values.Map && node.IsLeaf() || bracesInSet {
				l.emptyMap(key, node)
			}
			return true
		})
	}
}

// beneath returns the values that a null of the user's stands over, in any chart that it reaches.
func (l *linter) beneath(key values.Path, null *values.Node) []*values.Node {
	found := slices.Clone(null.Replaced)
	for _, place := range l.Trace.Reach(key) {
		for _, part := range l.Trace.Merged(l.Trace.Root.Find(place[:len(place)-1]...)) {
			if node := part.Fields[place[len(place)-1]]; node != nil && !node.Origin.IsUser() {
				found = append(found, node)
			}
		}
	}
	return found
}

// null returns its finding if that says that the null does nothing.
func (l *linter) null(key values.Path, null *values.Node) *diag.Finding {
	beneath := l.beneath(key, null)
	// In a block that is passed on whole, an empty map can switch something on, as a collector's batch: {} does.
	parent := key[:len(key)-1]
	passed := len(parent) > 0 && l.reads.Of(key) == references.Passed && parent[len(parent)-1] != "resources"
	i := slices.IndexFunc(beneath, func(node *values.Node) bool {
		return !isEmpty(node) || passed && node.Kind == values.Map
	})
	switch final := l.Trace.Root.Find(key...); {
	case i >= 0 && null.Text == "" && null.Origin.Line > 0:
		what := "its value"
		if !beneath[i].IsLeaf() {
			what = "its keys " + some(beneath[i].Names())
		}
		l.report(diag.Warning, "null-wipes", key, null.Origin,
			"%s has nothing under it, which is a null, and that deletes %s", key, what).
			See(beneath[i].Origin, "set here").
			Fix("to get that back, remove or comment out this line too; write null if you mean it")
	case slices.ContainsFunc(beneath, func(node *values.Node) bool { return node.Kind != values.Null }):
	case final != nil && final.Kind == values.Null:
		// In a block that is passed on whole, a bare key can be the point.
		return l.report(warnIf(l.reads.Of(key) != references.Passed && len(beneath) == 0), "no-effect", key, null.Origin,
			"this null removes nothing: %s has no value beneath it, and reaches the templates as null", key).
			Fix("check its spelling")
	default:
		return l.report(diag.Info, "no-effect", key, null.Origin, "this null removes nothing: %s is null already", key).
			Fix("check its spelling")
	}
	return nil
}

func (l *linter) emptyMap(key values.Path, node *values.Node) {
	final := l.Trace.Root.Find(key...)
	if node.Kind == values.List {
		l.report(diag.Warning, "no-effect", key, node.Origin,
			`to --set, {} is a list that holds one empty string, and not an empty map or list`).
			Fix("write %s=null to delete it, or --set-json '%s=[]'", key, key)
		return
	}
	if final == nil || final.IsLeaf() {
		return
	}
	// Keys that later layers add are not what the {} was meant to remove.
	var kept []string
	for _, name := range final.Names() {
		origin := final.Fields[name].Origin
		isWritten := origin.Kind != diag.Default && origin.Via != diag.ViaGlobal
		if isWritten && l.layerOf(origin) < l.layerOf(node.Origin) {
			kept = append(kept, name)
		}
	}
	if len(kept) > 0 {
		// In a chart's own values, {} shows its users where a subchart's map may be filled.
		isOwn := node.Origin.Source == l.Chart.Origin("values.yaml").Source
		l.report(warnIf(!isOwn), "no-effect", key, node.Origin,
			"{} removes nothing, because maps are merged: %s keeps %s", key, some(kept)).
			Fix("write null to delete the map, or null for each of its keys")
	}
}

// some joins the first few names.
func some(names []string) string {
	if len(names) > 5 {
		return strings.Join(names[:4], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
