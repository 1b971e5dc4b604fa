package promote

import (
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// Report is the answer of promote.
type Report struct {
	From    string           `json:"from" secret:"none"`
	To      string           `json:"to" secret:"none"`
	DryRun  bool             `json:"dryRun"`
	Images  []Image          `json:"images"`
	Skipped []monorepo.Label `json:"skipped"`
	// Incomplete says that the environments still differ in an image. The findings name it.
	Incomplete bool      `json:"incomplete"`
	Findings   diag.List `json:"findings"`
}

// Image is one container's change.
type Image struct {
	App  string `json:"app" secret:"none"`
	File string `json:"file" secret:"none"`
	Key  string `json:"key" secret:"none"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Formats lists the ways to print the report.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("table", Report.printTable)
}

func (r Report) printTable(p *output.Page) {
	table := output.Table{Columns: []output.Column{
		{Title: "FILE"}, {Title: "KEY"}, {Title: "WAS", Elastic: true}, {Title: "NOW", Elastic: true},
	}}
	for _, image := range r.Images {
		table.Add(output.Cell{Text: image.File}, output.Cell{Text: image.Key}, output.Cell{Text: image.From},
			output.Cell{Text: image.To, Style: output.Green})
	}
	if len(table.Rows) > 0 {
		p.Table(table)
		p.Blank()
	}
	if len(r.Findings) > 0 {
		p.Findings(r.Findings)
		p.Blank()
	}
	p.Notes("", monorepo.SkippedLines(r.Skipped))
	switch images := output.Count(len(r.Images), "image"); {
	case r.Incomplete && r.DryRun:
		p.Linef(output.Bold, "%s to promote, and %s would still differ from %s. Nothing was changed.", images, r.To, r.From)
	case r.Incomplete:
		p.Linef(output.Bold, "%s promoted, and %s still differs from %s.", images, r.To, r.From)
	case len(r.Images) == 0:
		p.Linef(output.Green, "%s has the images of %s already.", r.To, r.From)
	case r.DryRun:
		p.Linef(output.Bold, "%s to promote from %s to %s. Nothing was changed.", images, r.From, r.To)
	default:
		p.Linef(output.Bold, "%s promoted from %s to %s.", images, r.From, r.To)
	}
}

// Next writes after a dry run, and then compares the environment with the cluster.
func (r Report) Next(made followup.Call) followup.Step {
	switch {
	case len(r.Images) == 0:
		return followup.Step{}
	case r.DryRun:
		return followup.Step{Purpose: "To write them", Call: made.Keeping("from-env")}
	}
	return followup.Step{Purpose: "To see what apply would change", Call: made.To("diff")}
}
