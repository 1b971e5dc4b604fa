package trace

import (
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Check is how the user's own Helm binary differs from a trace.
type Check struct {
	Helm engine.Info
	// Failure says why the binary could not be asked, and Refusal what it said against the values.
	Failure diag.List
	Refusal string
	Changes []values.Change
}

// Agrees reports whether the binary computes the same values.
func (r Check) Agrees() bool { return r.Refusal == "" && len(r.Changes) == 0 }

// Formats has only text, because the check goes to standard error.
func (Check) Formats() []output.Format[Check] {
	return []output.Format[Check]{{Name: "text", Print: Check.text}}
}

func (r Check) text(p *output.Page) {
	switch {
	case r.Agrees():
		p.Linef(output.Green, "Your Helm computes the same values.")
	case r.Refusal != "":
		p.Linef(output.Red, "Your Helm refuses these values: %s", r.Refusal)
	default:
		p.Linef(output.Red, "Your Helm differs from Helm %s on %s:", r.Helm.Version, output.Count(len(r.Changes), "key"))
		table := output.Table{Columns: []output.Column{
			{Title: "KEY"}, {Title: "VALTRACE", Elastic: true}, {Title: "YOUR HELM", Elastic: true},
		}}
		for _, change := range r.Changes {
			ours, theirs := output.Sides(change)
			table.Add(output.Cell{Text: change.Key}, ours, theirs)
		}
		p.Table(table)
	}
}
