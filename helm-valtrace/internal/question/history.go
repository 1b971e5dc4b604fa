package question

import (
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// History asks which revision changed each value. Keys holds one glob, or none.
type History struct{ Keys []string }

// Ask is a session.Question.
func (q History) Ask(ctx context.Context, job *session.Job) (report.History, error) {
	history, err := job.History(ctx)
	if err != nil {
		return report.History{}, err
	}
	defer job.Busy("Reading " + output.Count(len(history.Refs), "revision"))()
	revisions, err := history.Timeline(ctx)
	if err != nil {
		return report.History{}, err
	}
	glob := values.NewGlob(q.Keys...)
	for i := range revisions {
		revisions[i].Changes = slices.DeleteFunc(revisions[i].Changes, func(change release.Change) bool {
			return !glob.Match(change.Path) && !change.TouchesItem(q.Keys[0])
		})
	}
	hasKey := func(r release.Revision) bool { return len(r.Changes) > 0 || r.Has(glob) }
	if len(q.Keys) > 0 && !slices.ContainsFunc(revisions, hasKey) {
		job.Warn(diag.Warnf(diag.Origin{}, "no revision has the key %s", q.Keys[0]).
			Fix("helm valtrace diff %s lists the keys", job.Target.Name))
	}
	return report.History{Revisions: revisions}, nil
}

func narrowChanges(changes []release.Change, glob values.Glob) []release.Change {
	return slices.DeleteFunc(changes, func(change release.Change) bool { return !glob.Match(change.Path) })
}

// Revisions asks how two revisions differ.
type Revisions struct {
	From, To int
	Keys     []string
	// Unified adds the two trees as a diff.
	Unified bool
}

// Ask is a session.Question.
func (q Revisions) Ask(ctx context.Context, job *session.Job) (report.Revisions, error) {
	history, err := job.History(ctx)
	if err != nil {
		return report.Revisions{}, err
	}
	from, err := history.Get(ctx, q.From)
	if err != nil {
		return report.Revisions{}, err
	}
	to, err := history.Get(ctx, q.To)
	if err != nil {
		return report.Revisions{}, err
	}
	glob := values.NewGlob(q.Keys...)
	r := report.Revisions{From: describeRelease(from), To: describeRelease(to)}
	r.Changes = narrowChanges(release.Changes(from, to), glob)
	if q.Unified {
		r.Unified = output.NewTreeDiff(fmt.Sprint("revision ", from.Revision), fmt.Sprint("revision ", to.Revision),
			glob.Select(from.Rendered()), glob.Select(to.Rendered()))
	}
	return r, nil
}
