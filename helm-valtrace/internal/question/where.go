package question

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/feature/where"
	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/helm-valtrace/internal/session"
)

// Where asks which keys set a field of the manifests.
type Where struct {
	Field string
	// Objects are globs of Kind/name. With none, the question is about every object.
	Objects []string
	// All prints the example of every key.
	All bool
}

// Ask is a session.Question.
func (q Where) Ask(ctx context.Context, job *session.Job) (report.Where, error) {
	query, err := where.ParseQuery(q.Field)
	if err != nil {
		return report.Where{}, err
	}
	t, err := job.Trace(ctx)
	if err != nil {
		return report.Where{}, err
	}
	search := where.Search{Trace: t, Options: job.RenderOptions()}
	if len(q.Objects) > 0 {
		search.Chooses = func(object string) bool { return ManifestFilter{Objects: q.Objects}.shows(object, nil) }
	}
	if !job.Target.SkipSchema {
		search.Schemas = job.Schemas()
	}
	defer job.Busy("Trying keys for " + q.Field)()
	result, err := search.Find(ctx, query)
	job.Secrets.LearnManifests(result.Files, t.User.Values)
	switch {
	case errors.Is(err, where.ErrNoRender):
		_, byHelm := probe.New(t, job.RenderOptions()).Manifests()
		return report.Where{}, cmp.Or(byHelm, err)
	case err != nil:
		return report.Where{}, err
	case len(result.Answers) == 0 && len(result.Unsettable) == 0:
		if err := unmatched("--object", q.Objects, result.Objects, matchesObject).Err(); err != nil {
			return report.Where{}, err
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
	return report.Where{
		Helm: describeHelm(t.Chart.Engine), Field: q.Field, Keys: result.Answers, Unsettable: result.Unsettable,
		Notes: job.Notes(), All: q.All,
	}, nil
}
