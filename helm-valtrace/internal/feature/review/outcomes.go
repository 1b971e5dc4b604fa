package review

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

// RuleVersionNotRaised marks an edit to a chart that its deployer passes over.
const RuleVersionNotRaised = "version-not-raised"

// followChartName has the release uninstalled where its deployer knows it by the name of its chart.
func (c *comparison) followChartName() {
	trait := func(side Side) []deploy.Trait {
		return []deploy.Trait{{Name: "chart's name", Value: side.Trace.Chart.Metadata.Name, Origin: side.Origin}}
	}
	if c.Fate.New.ChartIsIdentity {
		c.Fate.Reidentify(trait(c.From), trait(c.To))
	}
}

// keptChart tells why the upgrade uses the old chart. A new version, or another folder, is packed in any case.
func (c *comparison) keptChart() deploy.Reason {
	from, to := c.From.Trace.Chart, c.To.Trace.Chart
	if !c.Fate.Old.KeepsChart.IsSet() || from.Label() != to.Label() || from.Prefix != to.Prefix {
		return deploy.Reason{}
	}
	return c.Fate.New.KeepsChart
}

// heldEdit tells why an edit does not reach the cluster. A nil edit stands for the chart's templates.
func (c *comparison) heldEdit(e *edit) deploy.Reason {
	isOfChart := e == nil || e.isDefault || e.lines != nil
	switch {
	case isOfChart && c.keptChart().IsSet():
		return c.keptChart()
	case e != nil && (e.isDefault || e.from != nil && e.to == nil):
		return c.Fate.New.KeepsValues
	}
	return deploy.Reason{}
}

// heldEffect is zero unless all the edits behind an effect are held.
func (c *comparison) heldEffect(e *effect) (reason deploy.Reason) {
	edits := slices.Concat(e.restoredBy, e.movedBy)
	if len(edits) == 0 {
		edits = []*edit{nil}
	}
	for _, one := range edits {
		if reason = c.heldEdit(one); !reason.IsSet() {
			break
		}
	}
	return reason
}

// findWaiting returns the objects that stay as they are, although the release is upgraded or could be.
func (c *comparison) findWaiting() (waiting map[manifest.ID]deploy.Reason, findings diag.List) {
	if !c.hasBothSides() || c.Fate.Teardown.IsSet() || c.Fate.Abandoned.IsSet() || c.Fate.Hold.IsSet() {
		return nil, nil
	}
	waiting = map[manifest.ID]deploy.Reason{}
	for _, o := range c.objects {
		var held []deploy.Reason
		for _, one := range o.effects {
			if reason := c.heldEffect(one); reason.IsSet() {
				held = append(held, reason)
			}
		}
		switch {
		case len(held) == 0:
			continue
		case len(held) == len(o.effects):
			waiting[o.either().ID()] = held[0]
		default:
			c.note("A part of the change to " + o.either().ID().String() + " is not deployed, because " + held[0].Text + ".")
		}
		if kept := c.keptChart(); findings == nil && slices.Contains(held, kept) {
			at := c.To.Trace.Chart.Origin("Chart.yaml")
			findings.Add(diag.Warnf(at, "the chart changes and its version does not: %s", kept.Text).
				Under(RuleVersionNotRaised, "").Fix("%s", kept.Fix))
		}
	}
	return waiting, findings
}
