package lint

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// subcharts applies the rules on subcharts and their switches.
func (l *linter) subcharts() {
	for _, sub := range l.Trace.Subcharts {
		for _, key := range sub.Ignored {
			l.report(diag.Warning, "condition-not-bool", key.Path, key.Origin,
				"%s is %s and not a boolean, so Helm ignores it for subchart %s, which is %s",
				key.Key, l.Show(key.Path, key.Value), sub.Path, onOrOff(sub.Enabled)).
				Fix("write true or false, without quotes and not through --set-string")
		}
		if !sub.Enabled {
			l.disabledValues(sub)
			l.schemaWhenOn(sub)
		}
	}
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// disabledValues reports each layer's values for a subchart that is off, unless a chart that is on reads them too.
func (l *linter) disabledValues(sub *provenance.Subchart) {
	for i, layer := range l.User.Layers {
		var first *values.Key
		count := 0
		for _, key := range layer.Root.Keys() {
			isSwitch := slices.ContainsFunc(sub.Switches(), key.Path.Equal)
			isInside := len(key.Path) > len(sub.Path) && key.Path.HasPrefix(sub.Path)
			if isInside && !isSwitch && l.reads.Of(key.Path) <= references.Maybe {
				count++
				if first == nil || standsBefore(key.Origin, first.Origin) {
					first = &key
				}
			}
		}
		if first == nil {
			continue
		}
		// Values in a base file, for a subchart that one environment switches off, are how layers are meant to be used.
		// Values beside their own switch are parked there on purpose.
		isMeant := sub.DecidedBy != nil && l.layerOf(sub.DecidedBy.Origin) >= i
		subject := first.Key + " has"
		if count > 1 {
			subject = first.Key + " and the other values for it here have"
		}
		finding := l.report(warnIf(!isMeant), "disabled-subchart", first.Path, first.Origin,
			"subchart %s is off, so %s no effect", sub.Path, subject).
			Fix("switch the subchart on")
		if sub.DecidedBy != nil {
			finding.See(sub.DecidedBy.Origin, sub.DecidedBy.Key+" switches it off")
		}
		if count == 1 {
			line := []*removal{{key: first.Path, finding: finding}}
			l.tryRemovals(line)
			l.adviseRemovals(line)
		}
	}
}

// standsBefore orders the lines of one file, with those of an anchor last, because other keys may share them.
func standsBefore(a, b diag.Origin) bool {
	if isShared := a.Via == diag.ViaAnchor; isShared != (b.Via == diag.ViaAnchor) {
		return !isShared
	}
	return a.Line < b.Line
}

// layerOf returns the index of the last layer from an origin's source, or -1.
func (l *linter) layerOf(origin diag.Origin) int {
	for i, layer := range slices.Backward(l.User.Layers) {
		if layer.Root.Origin.Source == origin.Source {
			return i
		}
	}
	return -1
}

// schemaWhenOn traces again with a subchart switched on, and checks the schemas that Helm now skips.
func (l *linter) schemaWhenOn(off *provenance.Subchart) {
	hasSchema := func(c *engine.Chart) bool { return c.Schema != nil }
	if l.SkipSchema || off.Dependency == nil || !slices.ContainsFunc(off.Chart.All(), hasSchema) {
		return
	}
	chart := *l.Chart
	chart.Chart = l.Chart.Map(func(original, copied *engine.Chart) {
		if i := slices.Index(original.Metadata.Dependencies, off.Dependency); i >= 0 {
			copied.Metadata = engine.CopyMetadata(original.Metadata)
			copied.Metadata.Dependencies[i].Condition, copied.Metadata.Dependencies[i].Tags = "", nil
		}
	})
	on, err := provenance.Run(l.ctx, &chart, l.User)
	if err != nil {
		return // Helm merges a subchart before it switches it off, so the first trace would have failed too
	}
	for _, sub := range on.Subcharts {
		if !sub.Enabled || !sub.Path.HasPrefix(off.Path) {
			continue
		}
		for _, finding := range l.Schemas.CheckChart(on, sub.Chart, sub.Path, l.Show) {
			// What is merely not set yet is no mistake while the subchart is off.
			isSet := on.Find(values.ParsePath(finding.Key)) != nil
			inUsersMap := finding.Origin.IsUser() && on.Root.Find(sub.Path...).Origin != finding.Origin
			finding.Rule = "disabled-subchart-schema"
			finding.Severity = warnIf(isSet || inUsersMap)
			finding.Message = "once subchart " + off.Path.String() + " is switched on: " + finding.Message
			l.findings.Add(finding)
		}
	}
}
