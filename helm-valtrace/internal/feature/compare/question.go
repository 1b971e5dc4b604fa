package compare

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Question asks in which keys environments differ. They share one job, because their values stand in one report.
type Question struct {
	Environments []Environment
	Keys         []string
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	var r Report
	traced := slices.Clone(q.Environments)
	var problems diag.List
	for i, environment := range traced {
		t, err := job.For(environment.Target).Trace(ctx)
		problems.Add(err)
		traced[i].Trace = t
		r.Environments = append(r.Environments, environment.Name)
	}
	if err := problems.Err(); err != nil {
		return r, err
	}
	r.Helm, r.Notes = engine.InfoOf(traced[0].Trace.Chart.Engine), job.Notes()
	glob := values.NewGlob(q.Keys...)
	isOther := func(key Key) bool { return !glob.Match(key.Path) }
	differing, leaked := Keys(traced)
	r.Keys, r.Leaked = slices.DeleteFunc(differing, isOther), slices.DeleteFunc(leaked, isOther)
	return r, nil
}
