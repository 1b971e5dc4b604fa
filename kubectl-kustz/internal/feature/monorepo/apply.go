package monorepo

import (
	"context"
	"slices"
	"time"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workers"
)

// Check does the dry runs that only an apply needs. Its findings and its error are as those of Plan.
func (p *Plans) Check(ctx context.Context, force bool) error {
	return p.apps.ask(ctx, func(i int, _ *App) error { return p.plans[i].Check(ctx, force) })
}

// CheckDiscards is for a run in which no app is broken.
func (p *Plans) CheckDiscards() error { return cluster.CheckDiscards(p.plans...) }

// Overwrites says what the apps would take from other owners.
func (p *Plans) Overwrites() []string {
	return lists.FlatMap(p.plans, (*cluster.Plan).Overwrites)
}

// DryRun reports what Apply would do.
func (p *Plans) DryRun() []Applied {
	var apps []Applied
	for i, plan := range p.plans {
		apps = append(apps, Applied{p.apps[i].Label, NotApplied, plan.Namespace, p.outcomes(i)})
	}
	return apps
}

// Apply applies the apps, which must be Ordered. The report says how far it got.
func (p *Plans) Apply(ctx context.Context, force bool, say func(app, news string)) ([]Applied, error) {
	report := p.DryRun()
	for i := range report {
		report[i].skip()
	}
	err := p.run(ctx, func(ctx context.Context, i int, t *turn) (err error) {
		if t.isOutdated {
			if err := p.planAgain(ctx, i, force); err != nil {
				return err
			}
		}
		p.plans[i].News = func(news string) { say(t.app.ID, news) }
		report[i].Result = Stopped
		if report[i].Objects, err = p.plans[i].Apply(ctx, force); err == nil {
			report[i].Result = Done
		}
		for _, step := range t.repeats {
			if !t.isOutdated && report[i].Objects[step].Action == cluster.Created {
				report[i].Objects[step].Action = cluster.Unchanged
			}
		}
		return err
	})
	if err != nil {
		return report, err
	}
	return report, p.goOn(report, func(plan *cluster.Plan, sofar []cluster.Outcome) ([]cluster.Outcome, error) {
		if plan.Expected == nil {
			return sofar, nil
		}
		return plan.CatchUp(ctx, force)
	})
}

// PruneNow ends a run that has awaited the rollout, and brings its report up to date.
func (p *Plans) PruneNow(ctx context.Context, report []Applied) error {
	return p.goOn(report, func(plan *cluster.Plan, _ []cluster.Outcome) ([]cluster.Outcome, error) {
		return plan.PruneNow(ctx)
	})
}

// goOn takes each app that has been applied one stage further, and stops at the first error.
func (p *Plans) goOn(report []Applied, stage func(*cluster.Plan, []cluster.Outcome) ([]cluster.Outcome, error)) error {
	for i, app := range p.apps {
		var err error
		if report[i].Objects, err = stage(p.plans[i], report[i].Objects); err != nil {
			report[i].Result = Stopped
			return app.own(err)
		}
	}
	return nil
}

func (p *Plans) planAgain(ctx context.Context, i int, force bool) error {
	objects, err := project.Parse(p.apps[i].YAML) // the first plan has changed the app's own
	if err != nil {
		return err
	}
	p.awaitKinds(ctx, p.deferred[i])
	plan, err := p.client.Plan(ctx, p.apps[i].Project, objects, p.options)
	if err != nil {
		return err
	}
	if now := plan.Overwrites(); now != nil && p.plans[i].Overwrites() == nil { // nobody has been asked
		return cluster.Refuse(now[:1], "that has changed since this apply began; run it again")
	}
	plan.KeepMoved(p.holders)
	plan.Expect(p.changes)
	p.plans[i] = plan
	return plan.Check(ctx, force)
}

// Wait waits for all the apps at once, each up to the timeout. The error names every app that is not ready.
func (p *Plans) Wait(ctx context.Context, timeout time.Duration, say func(app, news string)) error {
	ctx = workers.WithLimit(ctx, len(p.apps)*workers.NetworkLimit()) // no app's time may pass in a queue
	results := make([]diag.List, len(p.apps))
	err := workers.Each(ctx, p.apps, func(i int, app *App) {
		results[i] = app.own(p.plans[i].Wait(ctx, timeout, func(news string) { say(app.ID, news) }))
	})
	return append(merged(slices.Concat(results...)), diag.From(err)...).Err()
}

// skip makes the report that of an app whose turn has not come.
func (a *Applied) skip() {
	for i, outcome := range a.Objects {
		if outcome.Changes() {
			a.Objects[i].Action = cluster.Skipped
			a.Objects[i].Reason = ""
		}
	}
}
