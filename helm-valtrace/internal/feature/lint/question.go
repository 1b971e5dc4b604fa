package lint

import (
	"context"
	"errors"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/repo/discover"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Question asks what Helm accepts without a word and the user did not mean.
type Question struct {
	Disabled, DenySources []string
	Render                bool
	// Partial checks the other layers where one is broken.
	Partial bool

	// Cache, if set, is shared by the apps of one run.
	Cache *Cache
	// Traced, if set, is given each trace that was checked, with the job that knows its secrets.
	Traced func(*session.Job, *provenance.Trace)
}

// AllRules lists the rules that can be switched off: lint's own, and the traps of each tool.
func AllRules() []diag.Rule { return slices.Concat(Rules(), discover.Rules()) }

// RuleNames lists the names of AllRules.
func RuleNames() []string { return diag.RuleNames(AllRules()) }

// Validate checks the options.
func (q Question) Validate() error {
	problems := UnknownRules(q.Disabled, RuleNames())
	for _, glob := range q.DenySources {
		if _, err := path.Match(glob, ""); err != nil {
			problems.Add(diag.Errorf(diag.Origin{}, "--deny-source %s is not a valid glob", glob).Fix("close the ["))
		}
	}
	return problems.Err()
}

// UnknownRules reports each name that is none of the rules.
func UnknownRules(names, rules []string) diag.List {
	var problems diag.List
	for _, name := range names {
		if !slices.Contains(rules, name) {
			finding := diag.Errorf(diag.Origin{}, "there is no rule %s", name).Fix("the rules are %v", rules)
			problems.Add(finding.Suggest(name, rules))
		}
	}
	return problems
}

// Ask is a session.Question. Broken input is part of the report, because CI needs the findings most when it fails.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	r := Report{Helm: engine.InfoOf(job.Engine(ctx, job.Target)), Rules: append(AllRules(), FailureRules()...)}
	if !job.Target.IsRelease() {
		return q.askManifests(ctx, job, r)
	}
	chart, user, failure := job.Open(ctx)
	if chart != nil && job.Target.IsDeclared() {
		failure = errors.Join(failure, chart.Missing().Err())
	}
	findings := slices.Clone(job.Target.Findings)
	if chart != nil && (failure == nil || q.Partial) {
		in := q.Input(job, chart, user)
		isWhole := failure == nil && len(user.Unread) == 0
		if isWhole && job.Target.HasCluster() {
			in.Deploys = func(objects []*values.Node) { r.Claims = claimsOf(job.Target, objects) }
		}
		found, renderFailure := q.find(ctx, job, &in, isWhole)
		findings, failure = append(findings, found...), errors.Join(failure, renderFailure)
		r.Whole = isWhole && in.Trace != nil
		if q.Traced != nil && failure == nil && in.Trace != nil {
			q.Traced(job, in.Trace)
		}
	}
	ExcuseHandedDown(findings, job.Workspace.Files)
	r.Failures = Failures(failure)
	r.Findings = append(Filter(findings, q.Disabled, job.Workspace.Files), r.Failures...).Sorted()
	r.Notes, r.Files = job.Notes(), filesOf(job, chart)
	return r, ctx.Err()
}

// Input is what the rules see of a job.
func (q Question) Input(job *session.Job, chart *provenance.Chart, user *layer.Stack) Input {
	in := Input{
		Chart: chart, User: user, Schemas: job.Schemas(), Cache: q.Cache, DenySources: q.DenySources,
		Deployed: job.Target.IsDeclared(), SkipSchema: job.Target.SkipSchema, Templated: job.Target.Templated,
		Render: new(job.RenderOptions()), Note: job.Note, Workspace: job.Workspace,
		After: job.Target.After, Secrets: job.Secrets,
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
func (q Question) find(ctx context.Context, job *session.Job, in *Input, isWhole bool) (diag.List, error) {
	var refusal, renderFailure error
	if len(in.Chart.Missing()) == 0 {
		in.Trace, refusal = provenance.Run(ctx, in.Chart, in.User)
	}
	if q.Render && isWhole && in.Trace != nil {
		in.Verdicts, renderFailure = renderAll(ctx, job, in.Trace)
	}
	in.Show = job.Speller()
	findings, cancelled := Run(ctx, *in)
	findings = append(findings, Failures(refusal)...)
	if !isWhole {
		findings = WithoutDoubtful(findings, in.Trace)
	}
	return findings, errors.Join(renderFailure, cancelled)
}

func renderAll(ctx context.Context, job *session.Job, t *provenance.Trace) ([]probe.Verdict, error) {
	analysis := probe.New(t, job.RenderOptions())
	verdicts, err := job.Judge(ctx, analysis, t.User.Root.Keys(), values.Key.IsUser)
	if err == nil {
		_, err = analysis.Rendered()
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
