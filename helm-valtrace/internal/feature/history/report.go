package history

import (
	"fmt"
	"strings"
	"time"

	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/output"
)

// Report is what each revision of a release changed.
type Report struct {
	Revisions []release.Revision `json:"revisions"`
	Masked    []string           `json:"masked" secret:"masked"`
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("table", Report.table)
}

func (r Report) table(p *output.Page) {
	for i, revision := range r.Revisions {
		if i > 0 {
			p.Blank()
		}
		printRevision(p, revision)
	}
}

func printRevision(p *output.Page, r release.Revision) {
	if r.Error != "" {
		p.Linef(output.Red, "Revision %d, %s: %s", r.Revision, r.Status, r.Error)
		return
	}
	head := fmt.Sprintf("Revision %d, %s, chart %s, %s", r.Revision, r.Status, r.Chart, r.Updated.Format(time.RFC3339))
	switch {
	case r.RollbackTo > 0:
		head += fmt.Sprintf(", rollback to %d", r.RollbackTo)
	case r.Base > 0 && r.Base != r.Revision-1:
		head += fmt.Sprintf(", compared with %d", r.Base)
	}
	p.Linef(output.Bold, "%s", head)
	if r.Description != "" {
		p.Linef(output.Plain, "Description: %s", r.Description)
	}
	if r.Base == 0 && r.Revision > 1 {
		p.Linef(output.Faint, "The earlier revisions are gone, so its changes are not known.")
		return
	}
	release.PrintChanges(p, r.Changes)
	for _, secret := range r.Regenerated {
		sentence := "%s was regenerated: the chart made up a new value for %s."
		if !secret.Certain {
			sentence = "%s may have been regenerated: it has a new value for %s, which holds none of the changed values."
		}
		p.Linef(output.Red, sentence, secret.Object, strings.Join(secret.Keys, ", "))
	}
}

// Next shows the values that the release has now.
func (Report) Next(made followup.Call) followup.Step {
	return followup.Step{Purpose: "To see the values of today", Call: made.To("diff", made.Args[0])}
}
