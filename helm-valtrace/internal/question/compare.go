package question

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/compare"
	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Compare asks in which keys environments differ. They share one job, because their values stand in one report.
type Compare struct {
	Environments []Environment
	Keys         []string
}

// Ask is a session.Question.
func (q Compare) Ask(ctx context.Context, job *session.Job) (report.Compare, error) {
	var r report.Compare
	var traced []compare.Environment
	var problems diag.List
	for _, environment := range q.Environments {
		t, err := job.For(environment.Target).Trace(ctx)
		problems.Add(err)
		traced = append(traced, compare.Environment{Name: environment.Name, Files: environment.Files, Trace: t})
		r.Environments = append(r.Environments, environment.Name)
	}
	if err := problems.Err(); err != nil {
		return r, err
	}
	r.Helm, r.Notes = describeHelm(traced[0].Trace.Chart.Engine), job.Notes()
	glob := values.NewGlob(q.Keys...)
	isOther := func(key compare.Key) bool { return !glob.Match(key.Path) }
	differing, leaked := compare.Keys(traced)
	r.Keys, r.Leaked = slices.DeleteFunc(differing, isOther), slices.DeleteFunc(leaked, isOther)
	return r, nil
}
