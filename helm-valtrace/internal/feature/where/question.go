package where

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/session"
)

// Question asks which keys set a field of the manifests.
type Question struct {
	Field string
	// Objects are globs of Kind/name. With none, the question is about every object.
	Objects []string
	// All prints the example of every key.
	All bool
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	query, err := ParseQuery(q.Field)
	if err != nil {
		return Report{}, err
	}
	defer job.ExpectRenders()()
	t, err := job.Trace(ctx)
	if err != nil {
		return Report{}, err
	}
	search := Search{Trace: t, Options: job.RenderOptions()}
	filter := probe.Filter{Objects: q.Objects}
	if len(q.Objects) > 0 {
		search.Chooses = func(object string) bool { return filter.Shows(object, nil) }
	}
	if !job.Target.SkipSchema {
		search.Schemas = job.Schemas()
	}
	defer job.Busy("Trying keys for " + q.Field)()
	result, err := search.Find(ctx, query)
	job.Secrets.LearnManifests(result.Files, t.User.Values)
	switch {
	case errors.Is(err, ErrNoRender):
		_, byHelm := probe.New(t, job.RenderOptions()).Rendered()
		return Report{}, cmp.Or(byHelm, err)
	case err != nil:
		return Report{}, err
	case len(result.Answers) == 0 && len(result.Unsettable) == 0:
		if err := filter.UnmatchedObjects(result.Objects).Err(); err != nil {
			return Report{}, err
		}
		job.Note("The chart renders no object with these values, and no key brings one that has the field.")
	}
	if result.List != "" {
		job.Note(fmt.Sprintf("No key sets %s alone. These keys set the list %s, which it lies in.", q.Field, result.List))
	}
	if result.Excused != "" {
		demand, _, _ := strings.Cut(strings.TrimSpace(result.Excused), "\n")
		job.Note("Helm does not render the chart with these values alone. The chart says: " + demand)
	}
	return Report{
		Helm: engine.InfoOf(t.Chart.Engine), Field: q.Field, Keys: result.Answers, Unsettable: result.Unsettable,
		Notes: job.Notes(), All: q.All,
	}, nil
}
