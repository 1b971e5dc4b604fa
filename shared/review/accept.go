package review

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Accept moves to Accepted the findings of some rules, and those that are marked as accepted already.
// An error that kept something from being read or rendered stays, because nobody has seen what it hides.
func (r *Report) Accept(rules []string) {
	take := func(findings diag.List, keepErrors bool) (open, accepted diag.List) {
		for _, f := range findings {
			if f.Severity != diag.Error || !keepErrors {
				f.AcceptRisk(rules)
			}
		}
		open, accepted = lists.Partition(findings, func(f *diag.Finding) bool { return f.AcceptedBy == "" })
		return append(diag.List{}, open...), accepted
	}
	accepted := Report{Apps: make([]App, len(r.Apps))}
	r.Findings, accepted.Findings = take(r.Findings, true)
	for i, app := range r.Apps {
		accepted.Apps[i].ID = app.ID
		r.Apps[i].Findings, accepted.Apps[i].Findings = take(app.Findings, app.Failed)
	}
	r.Accepted = append(diag.List{}, accepted.sharedFindings()...)
}

// Reaches reports whether a finding that is not accepted is at least as severe as least.
func (r Report) Reaches(least diag.Severity) bool {
	return r.Findings.Reaches(least) ||
		slices.ContainsFunc(r.Apps, func(app App) bool { return app.Findings.Reaches(least) })
}

// PrintAccepted prints each accepted finding in one sentence, and then an empty line.
func PrintAccepted(p *output.Page, accepted diag.List) {
	if len(accepted) > 0 {
		Report{Accepted: accepted, All: true}.printAccepted(p)
		p.Blank()
	}
}

func (r Report) printAccepted(p *output.Page) {
	first, rest := r.firstOfEachRule(r.alike(r.Accepted))
	p.Linef(output.Bold, "Accepted:")
	for _, f := range first {
		p.Linef(output.Plain, "  %s [%s]", acceptance(f), f.Rule)
	}
	if len(rest) > 0 {
		p.Linef(output.Plain, "  And %s. --all lists them.", countByRule(rest, asIs))
	}
}

// acceptance says what was accepted, where, and by what.
func acceptance(f finding) string {
	text := f.Message
	if len(f.Elsewhere) > 0 {
		text += ", at " + firstFew(append([]diag.Origin{f.Origin}, f.Elsewhere...), diag.Origin.String)
	}
	if len(f.Apps) > 0 {
		text += ", in " + firstFew(f.Apps, asIs)
	}
	return text + " (accepted by " + f.AcceptedBy + ")"
}
