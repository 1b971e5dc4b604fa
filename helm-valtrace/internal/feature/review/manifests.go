package review

import (
	"cmp"
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/repo/kustz"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/workers"
)

// askManifests reviews an app that has no chart, and fills in what its builds leave out.
func (q Question) askManifests(
	ctx context.Context, job *session.Job, c *change.Change, pair change.Pair, gaps *change.BuiltGaps,
) (report.App, error) {
	var before, after target.Built
	cancelled := workers.All(ctx,
		func() { before = q.build(ctx, pair.From) },
		func() { after = q.build(ctx, pair.To) })
	if cancelled != nil {
		return report.App{}, cancelled
	}
	// A folder that was stale before hides this change too, so the base does not excuse it.
	before.Findings = slices.DeleteFunc(slices.Clone(before.Findings), func(f *diag.Finding) bool {
		return f.Rule == kustz.RuleStale
	})
	builds := report.Builds{
		Sides: c.Sides(), Files: c.FilesBehind(pair), InBase: c.InBase, Secrets: job.Secrets,
		Fate: pair.Fate, KubeVersion: cmp.Or(job.KubeVersion, job.Target.KubeVersion),
		From: sideOf(job, pair.From, before), To: sideOf(job, pair.To, after),
	}
	if after.Err != nil {
		return report.App{}, after.Err
	}
	*gaps = change.BuiltGaps{Before: before.Gaps, After: after.Gaps, Files: c.FilesBehind(pair)}
	var moves []string
	if before.Err != nil {
		builds.From, gaps.Before = nil, nil
	} else {
		moves = q.followMoves(ctx, job, c, pair, &builds)
	}
	app := builds.Compare()
	app.Notes = moves
	if before.Err != nil {
		app = withoutBase(app, pair, BaseFailure(lint.Failures(before.Err), c.InBase))
	}
	app.Findings = weighComments(q.enabled(app), c, nil)
	if job.Note(after.Notes...); app.HasNews() {
		app.Notes = append(app.Notes, job.Notes()...)
	}
	return app, nil
}

// build runs once for each side of an app, which its neighbours may ask for too.
func (q Question) build(ctx context.Context, t *target.Target) target.Built {
	switch {
	case t == nil:
		return target.Built{}
	case t.Err != nil:
		return target.Built{Err: t.Err}
	}
	return q.builds.Get(t, func() target.Built { return t.Manifests.Build(ctx) })
}

func sideOf(job *session.Job, t *target.Target, built target.Built) *report.Build {
	if t == nil {
		return nil
	}
	job.Secrets.Add(t.Secrets...)
	job.LearnBuilt(built)
	return &report.Build{
		Objects: built.Objects, Origin: t.Origin, Settings: t.Manifests.Settings, Rules: t.Manifests.Rules,
		Findings: append(kustomize.Check(built.Objects, built.Patches), built.Findings...),
	}
}
