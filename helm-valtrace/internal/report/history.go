package report

import (
	"fmt"
	"time"

	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/shared/output"
)

// History is what each revision of a release changed.
type History struct {
	Revisions []release.Revision `json:"revisions"`
	Masked    []string           `json:"masked" secret:"masked"`
}

// Formats lists the values of --output.
func (History) Formats() []output.Format[History] {
	return []output.Format[History]{{Name: "table", Print: History.table}, output.JSONFormat[History]()}
}

func (r History) table(p *output.Page) {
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
	printChanges(p, r.Changes)
}

// Revisions is how two revisions of a release differ.
type Revisions struct {
	From    Release          `json:"from"`
	To      Release          `json:"to"`
	Changes []release.Change `json:"changes"`
	Masked  []string         `json:"masked" secret:"masked"`

	Unified output.TreeDiff `json:"-"`
}

// Formats lists the values of --output.
func (Revisions) Formats() []output.Format[Revisions] {
	return []output.Format[Revisions]{
		{Name: "table", Print: Revisions.table},
		{Name: "diff", Print: func(r Revisions, p *output.Page) { p.TreeDiff(r.Unified) }},
		output.JSONFormat[Revisions](),
	}
}

func (r Revisions) table(p *output.Page) {
	p.Linef(output.Bold, "Release %s, from %s, to %s", r.From.Name, r.From, r.To)
	printChanges(p, r.Changes)
}
