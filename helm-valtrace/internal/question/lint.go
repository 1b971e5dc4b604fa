package question

import (
	"context"
	"errors"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/repo/discover"
	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Lint asks what Helm accepts without a word and the user did not mean.
type Lint struct {
	Disabled, DenySources []string
	Render                bool
	// Partial checks the other layers where one is broken.
	Partial bool

	cache *lint.Cache
}

// Rules lists the rules that can be switched off: lint's own, and the traps of each tool.
func Rules() []diag.Rule { return slices.Concat(lint.Rules(), discover.Rules()) }

// RuleNames lists the names of Rules.
func RuleNames() []string { return diag.RuleNames(Rules()) }

// Validate checks the options.
func (q Lint) Validate() error {
	problems := unknownRules(q.Disabled, RuleNames())
	for _, glob := range q.DenySources {
		if _, err := path.Match(glob, ""); err != nil {
			problems.Add(diag.Errorf(diag.Origin{}, "--deny-source %s is not a valid glob", glob).Fix("close the ["))
		}
	}
	return problems.Err()
}

func unknownRules(names, rules []string) diag.List {
	var problems diag.List
	for _, name := range names {
		if slices.Contains(rules, name) {
			continue
		}
		finding := diag.Errorf(diag.Origin{}, "there is no rule %s", name).Fix("the rules are %v", rules)
		if near, ok := diag.Nearest(name, rules); ok {
			finding.Fix("did you mean %s?", near)
		}
		problems.Add(finding)
	}
	return problems
}

// Ask is a session.Question. Broken input is part of the report, because CI needs the findings most when it fails.
func (q Lint) Ask(ctx context.Context, job *session.Job) (report.Lint, error) {
	r := report.Lint{Helm: describeHelm(job.Engine(ctx, job.Target)), Rules: append(Rules(), lint.FailureRules()...)}
	chart, user, failure := job.Open(ctx)
	if chart != nil && job.Target.IsDeclared() {
		failure = errors.Join(failure, chart.Missing().Err())
	}
	findings := slices.Clone(job.Target.Findings)
	if chart != nil && (failure == nil || q.Partial) {
		in := q.input(job, chart, user)
		isWhole := failure == nil && len(user.Unread) == 0
		found, renderFailure := q.find(ctx, job, &in, isWhole)
		findings, failure = append(findings, found...), errors.Join(failure, renderFailure)
		r.Whole = isWhole && in.Trace != nil
	}
	excuseHandedDown(findings, job.Workspace.Files)
	r.Failures = lint.Failures(failure)
	r.Findings = append(lint.Filter(findings, q.Disabled, job.Workspace.Files), r.Failures...).Sorted()
	r.Notes, r.Files = job.Notes(), filesOf(job, chart)
	return r, ctx.Err()
}

func (q Lint) input(job *session.Job, chart *provenance.Chart, user *layer.Stack) lint.Input {
	in := lint.Input{
		Chart: chart, User: user, Schemas: job.Schemas(), Cache: q.cache, DenySources: q.DenySources,
		Deployed: job.Target.IsDeclared(), SkipSchema: job.Target.SkipSchema, Templated: job.Target.Templated,
		Render: new(job.RenderOptions()), Note: job.Note, Workspace: job.Workspace,
	}
	// A GitOps tool has one major, so how the other would differ is of no use.
	if job.Target.HelmVersion == "" {
		in.Reread = func(other engine.Engine) (*layer.Stack, error) {
			return job.Reader(chart.Engine, chart).Read(other, job.Target.Layers)
		}
	}
	return in
}

// find renders before the rules run, so that their messages know the secrets that the render shows.
// It returns the findings that it has even if the chart does not render.
func (q Lint) find(ctx context.Context, job *session.Job, in *lint.Input, isWhole bool) (diag.List, error) {
	var refusal, renderFailure error
	if len(in.Chart.Missing()) == 0 {
		in.Trace, refusal = provenance.Run(ctx, in.Chart, in.User)
	}
	if q.Render && isWhole && in.Trace != nil {
		in.Verdicts, renderFailure = renderAll(ctx, job, in.Trace)
	}
	in.Show = job.Speller()
	findings, cancelled := lint.Run(ctx, *in)
	findings = append(findings, lint.Failures(refusal)...)
	if !isWhole {
		findings = lint.WithoutDoubtful(findings, in.Trace)
	}
	return findings, errors.Join(renderFailure, cancelled)
}

func renderAll(ctx context.Context, job *session.Job, t *provenance.Trace) ([]probe.Verdict, error) {
	analysis := probe.New(t, job.RenderOptions())
	verdicts, err := judge(ctx, job, analysis, t.User.Root.Keys(), values.Key.IsUser)
	if err == nil {
		_, err = analysis.Manifests()
	}
	if err != nil {
		return nil, err
	}
	return verdicts, nil
}

// filesOf takes nil for a chart that did not load.
func filesOf(job *session.Job, chart *provenance.Chart) []diag.Origin {
	files := []diag.Origin{job.Target.Origin}
	if chart != nil {
		files = append(files, chart.Origin("Chart.yaml"))
	}
	for _, l := range job.Target.Layers {
		if l.File != "" && l.File != "-" {
			files = append(files, diag.InFile(layer.Redact(l.File)))
		}
	}
	return files
}
