// Package trace tells who set each value, and what that overrode.
package trace

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/values"
)

// Question asks who set each value.
type Question struct {
	All  bool
	Keys []string
	// Annotate prepares the YAML, whose tree Keys narrows too.
	Annotate bool
	// CheckHelm asks the user's own binary too, which is given Flags.
	CheckHelm bool
	Flags     target.Flags
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	t, err := job.Trace(ctx)
	if err != nil {
		return Report{}, err
	}
	r := Report{
		Helm: engine.InfoOf(t.Chart.Engine), Values: t.Values, Subcharts: describeSubcharts(t), Notes: job.Notes(),
		All: q.All, Narrowed: len(q.Keys) > 0,
	}
	glob := values.NewGlob(q.Keys...)
	isOther := func(key values.Key) bool { return !glob.Match(key.Path) }
	r.Keys, r.Deleted = slices.DeleteFunc(t.Root.Keys(), isOther), slices.DeleteFunc(t.Deleted(), isOther)
	if q.Annotate {
		r.Values, r.Annotated, r.Keys = glob.Select(t.Values), r.Keys, nil
	}
	if !q.All {
		isDefault := func(key values.Key) bool { return !key.IsUser() }
		matching := len(r.Keys)
		r.Keys, r.Deleted = slices.DeleteFunc(r.Keys, isDefault), slices.DeleteFunc(r.Deleted, isDefault)
		r.Defaults = matching - len(r.Keys)
	}
	if q.CheckHelm {
		r.Check = checkHelm(ctx, job, t, q.Flags)
	}
	return r, nil
}

func describeSubcharts(t *provenance.Trace) []Subchart {
	subcharts := []Subchart{}
	for _, sub := range t.Subcharts {
		one := Subchart{Path: sub.Path.String(), Chart: sub.Chart.Label(), Enabled: sub.Enabled}
		if by := sub.DecidedBy; by != nil {
			one.DecidedBy = &Switch{Key: by.Key, Origin: by.Origin}
		}
		if len(sub.Ignored) > 0 {
			one.Ignored = &Switch{Key: sub.Ignored[0].Key, Origin: sub.Ignored[0].Origin}
		}
		subcharts = append(subcharts, one)
	}
	return subcharts
}
