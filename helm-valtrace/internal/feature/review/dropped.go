package review

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// RuleDropped marks a key of the user's that decided something in the old chart, and decides nothing in the new one.
const RuleDropped = "dropped-key"

// Rules lists the review's own rules.
func Rules() []diag.Rule {
	return []diag.Rule{
		{Name: RuleDropped, Finds: "A key of yours that the new chart no longer reads"},
		{Name: RuleVersionNotRaised, Finds: "An edit to a chart that Flux does not roll out"},
	}
}

// droppedKey is such a key, with what it did in the old chart.
type droppedKey struct {
	values.Key
	// isUnread tells a key that no template names from one that is read to no effect.
	isUnread bool
	// isUnused says that the new chart has rendered the same without it.
	isUnused bool
	// trials is empty if the old chart cannot be rendered.
	trials []trial
}

// droppedKeys reports the keys that the new chart has stopped reading, with their new names.
func (c *comparison) droppedKeys(ctx context.Context) diag.List {
	if !c.hasBothSides() || !c.files.inLogic {
		return nil
	}
	// A chart may refuse a key that it has dropped, and that is when its new name is needed most.
	old, now := c.From.helmInputs(), c.To.helmInputs()
	old.options.Lenient, now.options.Lenient = true, true
	if c.From.Deployed {
		old.engine, old.options = now.engine, now.options
	}
	index := references.Scan(ctx, c.To.Trace)
	keys := c.idleKeys(ctx, now.options, index)
	if len(keys) == 0 {
		return nil
	}
	finder := newRenameFinder(c, old.forProbes(), now.forProbes(), index)
	_ = workers.Each(ctx, keys, func(_ int, key *droppedKey) { key.trials = finder.trials(key.Key) }) // Compare reports it
	var findings diag.List
	for _, key := range keys {
		if ctx.Err() != nil || !c.wasInUse(key, finder) || !key.isUnread && finder.decidesNow(key) {
			continue
		}
		findings.Add(c.dropped(key, finder.find(ctx, key)))
	}
	return findings.Sorted()
}

// idleKeys lists the keys that both sides have and that decide no field of the new side. Switches come first,
// because the keys behind a switch can be followed only once it is on.
func (c *comparison) idleKeys(
	ctx context.Context, options engine.RenderOptions, index *references.Index,
) []*droppedKey {
	now := c.To.Trace
	keys := slices.DeleteFunc(now.User.Root.Keys(), func(key values.Key) bool {
		return c.From.Trace.User.Root.Find(key.Path...) == nil || key.Value == nil || c.To.Trace.IsOff(key.Path)
	})
	verdicts, err := probe.New(now, options).Judge(ctx, keys, func(values.Key) bool { return true })
	var switches, others []*droppedKey
	for i, key := range keys {
		idle := &droppedKey{Key: key, isUnread: index.Of(key.Path) <= references.Maybe && !now.IsSwitch(key.Path)}
		isIdle := idle.isUnread
		if err == nil {
			isIdle = len(verdicts[i].Effects) == 0 && verdicts[i].Status != probe.Undetermined
			idle.isUnused = verdicts[i].Status.Unused()
		}
		switch _, isSwitch := key.Value.(bool); {
		case isIdle && isSwitch:
			switches = append(switches, idle)
		case isIdle:
			others = append(others, idle)
		}
	}
	return append(switches, others...)
}

// wasInUse goes by the old defaults where the old chart cannot be rendered, as a release's cannot without subcharts.
func (c *comparison) wasInUse(key *droppedKey, finder *renameFinder) bool {
	if finder.before != nil {
		return len(key.trials) > 0
	}
	_, wasDefault := values.Lookup(c.From.Trace.Chart.Values, key.Path)
	return key.isUnread && wasDefault
}

// dropped takes a nil name if there is no evidence of one.
func (c *comparison) dropped(key *droppedKey, name values.Path) *diag.Finding {
	finding := diag.Warnf(key.Origin, "the new chart no longer reads %s", key.Key.Key).Under(RuleDropped, key.Key.Key)
	if !key.isUnread {
		finding.Message = key.Key.Key + " has no effect in the new chart, and had one in the old"
	}
	if name == nil {
		finding.Fix("look up what replaces it in the chart's upgrade notes")
		if key.isUnused && key.Origin.Via != diag.ViaAnchor {
			finding.Hint += ", or remove the key"
		}
		return finding
	}
	c.app.Renamed = append(c.app.Renamed, report.Renamed{From: key.Key.Key, To: name.String()})
	finding.Message += "; its new name is " + name.String()
	return finding.Fix("move the value to %s", name)
}
