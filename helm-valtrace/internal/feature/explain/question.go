package explain

import (
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/random"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/values"
)

// fewDefaults is the size of a subtree up to which defaults are probed as thoroughly as the user's keys.
const fewDefaults = 20

// Question asks for the whole story of a key.
type Question struct {
	Key      string
	NoRender bool
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	t, err := job.Trace(ctx)
	if err != nil {
		return Report{}, err
	}
	subject, err := Find(t, q.Key)
	if err != nil {
		return Report{}, err
	}
	r := Report{Helm: engine.InfoOf(t.Chart.Engine), Key: subject.Path.String(), Merged: subject.Merged}
	r.Notes, r.Keys = slices.Concat(subject.Notes, job.Notes()), subject.Stories(job.Schemas())
	if q.NoRender {
		return r, nil
	}
	thorough := func(key values.Key) bool { return key.IsUser() || len(subject.Keys) <= fewDefaults }
	verdicts, err := job.Judge(ctx, probe.New(t, job.RenderOptions()), subject.Keys, thorough)
	if err != nil {
		// A chart that does not render is when the rest of the story is needed.
		r.Notes = append(r.Notes, fmt.Sprintf("What it affects is not known: %v", err))
	}
	for i, verdict := range verdicts {
		r.Keys[i].Affects = verdict.Effects
		if thorough(verdict.Key) || !verdict.Status.Unused() {
			r.Keys[i].Effect = verdict.Status
		}
	}
	addRandomFields(job, t, r.Keys)
	return r, ctx.Err()
}

// addRandomFields finds the empty keys in whose place the chart makes up a value.
func addRandomFields(job *session.Job, t *provenance.Trace, keys []Story) {
	search := random.Search{Trace: t, Options: job.RenderOptions()}
	for _, key := range keys {
		if key.Value == nil || key.Value == "" {
			search.Keys = append(search.Keys, key.Path)
		}
	}
	if len(search.Keys) == 0 {
		return
	}
	fields, _ := search.Find() // a render that fails has its note already
	for _, field := range fields {
		i := slices.IndexFunc(keys, func(key Story) bool { return key.Path.Equal(field.Key) })
		if i >= 0 {
			keys[i].Random = append(keys[i].Random, RandomField{Field: field, Fate: field.Fate(job.Target.Templated)})
			keys[i].Effect = probe.Decides
		}
	}
}
