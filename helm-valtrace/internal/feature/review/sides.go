package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// side is one side of a release, with the job that has read it. Without a Trace, it does not exist or err says why.
type side struct {
	Side
	job *session.Job
	err error
}

// openSides returns the error of today's side.
func openSides(ctx context.Context, job *session.Job, c *change.Change, pair change.Pair) (from, to side, err error) {
	if pair.To != nil {
		if to = openSide(ctx, job, nil); to.err != nil {
			return from, to, to.err
		}
	}
	if pair.From == nil {
		return from, to, nil
	}
	old := job.For(*pair.From)
	old.Session = c.Before
	var chart *provenance.Chart
	if pair.SameChart && old.Engine(ctx, old.Target) == to.Trace.Chart.Engine {
		chart = to.Trace.Chart
	}
	if from = openSide(ctx, old, chart); from.Trace != nil && to.Trace != nil {
		session.AskAlike(ctx, old, job)
		from.Options, to.Options = old.RenderOptions(), job.RenderOptions()
	}
	return from, to, cmp.Or(ctx.Err(), session.CheckCopies(old, job))
}

// openSide takes the chart if the other side has loaded it already.
func openSide(ctx context.Context, job *session.Job, chart *provenance.Chart) side {
	s := side{job: job, err: job.Target.Err}
	var user *layer.Stack
	switch {
	case s.err != nil:
	case chart != nil:
		user, s.err = job.Read(ctx, chart)
	default:
		if chart, user, s.err = job.Open(ctx); chart != nil {
			s.err = errors.Join(s.err, chart.Missing().Err())
		}
	}
	if s.err == nil {
		s.Trace, s.err = provenance.Run(ctx, chart, user)
		s.Options, s.Origin, s.After = job.RenderOptions(), job.Target.Origin, job.Target.After
		s.VersionField, s.Rules = job.Target.Chart.VersionField, job.Target.Chart.Rules
	}
	return s
}

// newFindings lints today's side, and leaves out what lint finds in the base too.
func (q Question) newFindings(ctx context.Context, from, to side, renders bool) (diag.List, error) {
	if to.Trace == nil {
		return nil, nil
	}
	var isOld func(values.Path) bool
	if from.Trace != nil && haveSameTemplates(from.Trace.Chart.Chart, to.Trace.Chart.Chart) {
		isOld = func(key values.Path) bool {
			return from.Trace.User.Root.Find(key...) != nil && to.Trace.User.Root.Find(key...) != nil
		}
	}
	var before diag.List
	after, err := q.lint(ctx, to, renders, isOld)
	if err == nil && len(after) > 0 && from.Trace != nil {
		before, err = q.lint(ctx, from, renders, isOld)
	}
	return report.NewFindings(before, after), err
}

func haveSameTemplates(a, b *engine.Chart) bool {
	isSame := func(a, b *engine.File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }
	return slices.EqualFunc(a.Templates, b.Templates, isSame) &&
		slices.EqualFunc(a.Subcharts, b.Subcharts, haveSameTemplates)
}

func (q Question) lint(ctx context.Context, s side, renders bool, isOld func(values.Path) bool) (diag.List, error) {
	in := lint.Question{DenySources: q.DenySources, Cache: q.cache}.Input(s.job, s.Trace.Chart, s.Trace.User)
	in.Trace, in.Show, in.Reread, in.IsOld = s.Trace, s.job.Speller(), nil, isOld
	if !renders {
		in.Render = nil
	}
	findings, err := lint.Run(ctx, in)
	if len(s.Trace.User.Unread) > 0 {
		findings = lint.WithoutDoubtful(findings, s.Trace)
	}
	findings = append(findings, s.job.Target.Findings...)
	lint.ExcuseHandedDown(findings, s.job.Workspace.Files)
	return findings, err
}

// quoteTemplates lets the report quote the edited lines of the chart's files.
func quoteTemplates(job *session.Job, app report.App, to side) {
	if to.Trace == nil {
		return
	}
	for _, object := range app.Objects {
		causes := slices.Clone(object.Causes)
		for _, field := range object.Fields {
			causes = append(causes, field.Causes...)
		}
		for _, cause := range causes {
			name, isOwn := strings.CutPrefix(cause.Origin.Source, to.Trace.Chart.Prefix)
			isManifest := strings.Contains(name, "templates/") || strings.Contains(name, "crds/")
			isWanted := cause.Kind == manifest.ByChart && cause.Origin.Line > 0 && isManifest
			if isOwn && isWanted && job.Workspace.Files.Lookup(cause.Origin.Source) == nil {
				job.Workspace.Files.Add(cause.Origin.Source, to.Trace.Chart.File(name))
			}
		}
	}
}
