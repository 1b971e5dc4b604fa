// Package history tells which revision of a release changed each value.
package history

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Question asks which revision changed each value. Keys holds one glob, or none.
type Question struct{ Keys []string }

// Ask is a session.Question. If the target has a chart, each value that its files still hold gets its line.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	var t *provenance.Trace
	if job.Target.Chart.Reference != "" {
		var err error
		if t, err = job.Trace(ctx); err != nil {
			return Report{}, err
		}
	}
	history, err := job.History(ctx)
	if err != nil {
		return Report{}, err
	}
	defer job.Busy("Reading " + output.Count(len(history.Refs), "revision"))()
	revisions, err := history.Timeline(ctx)
	if err != nil {
		return Report{}, err
	}
	glob := values.NewGlob(q.Keys...)
	for i := range revisions {
		revisions[i].Changes = slices.DeleteFunc(revisions[i].Changes, func(change release.Change) bool {
			return !glob.Match(change.Path) && !change.TouchesItem(q.Keys[0])
		})
		for j := 0; t != nil && j < len(revisions[i].Changes); j++ {
			revisions[i].Changes[j].Place(t)
		}
	}
	hasKey := func(r release.Revision) bool { return len(r.Changes) > 0 || r.Has(glob) }
	if len(q.Keys) > 0 && !slices.ContainsFunc(revisions, hasKey) {
		job.Warn(diag.Warnf(diag.Origin{}, "no revision has the key %s", q.Keys[0]).
			Fix("helm valtrace diff %s lists the keys", job.Target.Name))
	}
	return Report{Revisions: revisions}, nil
}
