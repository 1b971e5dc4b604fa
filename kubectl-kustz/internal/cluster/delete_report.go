package cluster

import (
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// DeleteReport is what a delete did, or would do.
type DeleteReport struct {
	Installation
	DryRun  bool      `json:"dryRun"`
	Objects []Outcome `json:"objects"`
}

// Formats lists the ways to print the report.
func (DeleteReport) Formats() []output.Format[DeleteReport] {
	return output.OrJSON("table", DeleteReport.printTable)
}

// Count counts the objects with an action.
func (r DeleteReport) Count(action Action) (n int) {
	return lists.Count(r.Objects, func(outcome Outcome) bool { return outcome.Action == action })
}

func (r DeleteReport) printTable(p *output.Page) {
	if len(r.Objects) > 0 {
		PrintOutcomes(p, r.Objects)
		p.Blank()
	}
	deleted, kept := output.Count(r.Count(Deleted), "object"), r.Count(Kept)
	if r.DryRun {
		p.Linef(output.Bold, "%s in %s: %s to delete, %d to keep. Nothing has been changed.",
			r.Installation, r.Namespace, deleted, kept)
		return
	}
	p.Linef(output.Bold, "%s in %s: %s deleted, %d kept.", r.Installation, r.Namespace, deleted, kept)
	if kept > 0 {
		p.Prose("", output.Cell{Text: "The inventory stays while it lists something, so the same command tries again."})
	}
}

// Next deletes after a dry run.
func (r DeleteReport) Next(made followup.Call) followup.Step {
	if !r.DryRun || r.Count(Deleted) == 0 {
		return followup.Step{}
	}
	return followup.Step{Purpose: "To delete them", Call: made}
}
