package diff

import (
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// RevisionsQuestion asks how two revisions differ.
type RevisionsQuestion struct {
	From, To int
	Keys     []string
	// Unified adds the two trees as a diff.
	Unified bool
}

// Ask is a session.Question.
func (q RevisionsQuestion) Ask(ctx context.Context, job *session.Job) (RevisionsReport, error) {
	history, err := job.History(ctx)
	if err != nil {
		return RevisionsReport{}, err
	}
	from, err := history.Get(ctx, q.From)
	if err != nil {
		return RevisionsReport{}, err
	}
	to, err := history.Get(ctx, q.To)
	if err != nil {
		return RevisionsReport{}, err
	}
	glob := values.NewGlob(q.Keys...)
	r := RevisionsReport{From: from.Summary(), To: to.Summary()}
	r.Changes = slices.DeleteFunc(release.Changes(from, to), func(c release.Change) bool { return !glob.Match(c.Path) })
	if q.Unified {
		r.Unified = output.NewTreeDiff(fmt.Sprint("revision ", from.Revision), fmt.Sprint("revision ", to.Revision),
			glob.Select(from.Rendered()), glob.Select(to.Rendered()))
	}
	return r, nil
}

// RevisionsReport is how two revisions of a release differ.
type RevisionsReport struct {
	From    release.Summary  `json:"from"`
	To      release.Summary  `json:"to"`
	Changes []release.Change `json:"changes"`
	Masked  []string         `json:"masked" secret:"masked"`

	Unified output.TreeDiff `json:"-"`
}

// Formats lists the values of --output.
func (RevisionsReport) Formats() []output.Format[RevisionsReport] {
	return []output.Format[RevisionsReport]{
		{Name: "table", Print: RevisionsReport.table},
		{Name: "diff", Print: func(r RevisionsReport, p *output.Page) { p.TreeDiff(r.Unified) }},
		output.JSONFormat[RevisionsReport](),
	}
}

func (r RevisionsReport) table(p *output.Page) {
	p.Linef(output.Bold, "Release %s, from %s, to %s", r.From.Name, r.From, r.To)
	release.PrintChanges(p, r.Changes)
}
