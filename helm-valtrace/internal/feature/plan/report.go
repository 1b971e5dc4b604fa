package plan

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/review"
)

// Report is what an upgrade will do to a release's values and objects.
type Report struct {
	Helm    engine.Info     `json:"helm"`
	Release release.Summary `json:"release"`
	Chart   string          `json:"chart"`
	Mode    Mode            `json:"mode"`

	Verdict
	// Failed says that the chart does not render, so that the objects are not known.
	Failed      bool                 `json:"failed,omitempty"`
	Objects     []objectdiff.Object  `json:"objects"`
	Ineffective []review.Ineffective `json:"ineffective"`
	Renamed     []review.Renamed     `json:"renamed"`
	Live        *live.Drift          `json:"live,omitempty"`

	Changes []release.Change `json:"changes"`
	User    map[string]any   `json:"user"`
	Values  map[string]any   `json:"values"`
	Notes   []string         `json:"notes"`
	Masked  []string         `json:"masked" secret:"masked"`

	// ChangesAnything is what --exit-code asks.
	ChangesAnything bool            `json:"-"`
	Upgrade         *review.Upgrade `json:"-"`
	// All lists what the text would count.
	All bool `json:"-"`
}

// Reaches reports whether a danger or a finding is at least as severe as least.
func (r Report) Reaches(least diag.Severity) bool {
	return r.Dangers.Reaches(least) || r.Findings.Reaches(least)
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("text", Report.text)
}

func (r Report) text(p *output.Page) {
	r.printHeading(p)
	for _, kind := range Dangers() {
		r.printDangers(p, kind)
	}
	// A new chart changes hundreds of defaults. On a terminal they show only with the fields that they reach.
	changes, folded := r.Changes, []review.Value(nil)
	if p.Width() > 0 && !r.All && !r.Failed {
		var defaults []release.Change
		defaults, changes = lists.Partition(changes, func(c release.Change) bool { return c.Cause == release.ByDefault })
		folded = lists.Map(defaults, reviewed)
	}
	p.Blank()
	review.PrintAccepted(p, r.Accepted)
	r.printObjects(p, folded)
	if len(changes) > 0 || len(folded) == 0 {
		p.Blank()
		release.PrintChanges(p, changes)
	}
	p.Notes("", r.Notes)
	if r.Live != nil {
		p.Blank()
		live.PrintDrift(p, r.Live)
	} else if r.Mode != Install {
		live.PrintSkipped(p)
	}
}

func (r Report) printHeading(p *output.Page) {
	if r.Mode == Install {
		p.Linef(output.Bold, "Install of %s in namespace %s, from %s", r.Release.Name, r.Release.Namespace, r.Chart)
		return
	}
	p.Linef(output.Bold, "Upgrade of %s from %s, to %s", r.Release.Name, r.Release, r.Chart)
	p.Linef(output.Faint, "%s", map[Mode]string{
		Reset:          "--reset-values drops the release's values.",
		Reuse:          "--reuse-values keeps the release's values, and its chart's defaults too.",
		ResetThenReuse: "--reset-then-reuse-values keeps the release's values, over the new defaults.",
		Keep:           "With no values given, Helm keeps the release's, over the new defaults.",
		Replace:        "With values given and no reuse flag, Helm drops the release's values.",
	}[r.Mode])
}

// printDangers gives a fix once, after the last danger that shares it.
func (r Report) printDangers(p *output.Page, kind diag.Rule) {
	dangers := slices.DeleteFunc(slices.Clone(r.Dangers), func(f *diag.Finding) bool { return f.Rule != kind.Name })
	if len(dangers) == 0 {
		return
	}
	p.Blank()
	p.Linef(output.Red, "%s:", kind.Finds)
	for i, danger := range dangers {
		if danger.Origin.Source == "" {
			p.Linef(output.Plain, "  %s", danger.Message)
		} else {
			p.Linef(output.Plain, "  %s (%s)", danger.Message, danger.Origin)
		}
		if i+1 == len(dangers) || dangers[i+1].Hint != danger.Hint {
			p.Prose("    ", output.Cell{Text: "  fix: ", Style: output.Green}, output.Cell{Text: danger.Hint})
		}
	}
}

// printObjects is review's text for one app.
func (r Report) printObjects(p *output.Page, folded []review.Value) {
	switch objects := output.Count(len(r.Objects), "object"); {
	case r.Failed:
		p.Linef(output.Faint, "The objects are not known, because the chart does not render.")
	case len(r.Objects) == 0:
		p.Linef(output.Faint, "No object changes.")
	default:
		p.Linef(output.Bold, "%s will change:", objects)
	}
	app := review.App{
		Upgrade: r.Upgrade, Failed: r.Failed, Changes: folded, Objects: r.Objects,
		Ineffective: r.Ineffective, Findings: r.Findings,
	}
	p.Indent(func() { app.Text(p, r.All) })
}

// Next explains the first value that would change.
func (r Report) Next(made followup.Call) followup.Step {
	if len(r.Changes) == 0 {
		return followup.Step{}
	}
	return followup.Explain(r.Changes[0].Key, made)
}
