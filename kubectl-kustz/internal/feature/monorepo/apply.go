package monorepo

import (
	"context"
	"slices"
	"time"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/workers"
)

// Check does the dry runs that only an apply needs. Its findings and its error are as those of Plan.
func (p *Plans) Check(ctx context.Context, force bool) error {
	return p.ask(ctx, func(i int, _ *App) error { return p.plans[i].Check(ctx, force) })
}

// CheckDiscards is for a run in which no app is broken.
func (p *Plans) CheckDiscards() error { return cluster.CheckDiscards(p.plans...) }

// Overwrites says what the apps would take from other owners.
func (p *Plans) Overwrites() []string {
	var sentences []string
	for _, plan := range p.plans {
		sentences = append(sentences, plan.Overwrites()...)
	}
	return sentences
}

// DryRun reports what Apply would do.
func (p *Plans) DryRun() []Applied {
	var apps []Applied
	for i, plan := range p.plans {
		apps = append(apps, Applied{p.apps[i].Label, NotApplied, plan.Namespace, plan.Outcomes()})
	}
	return apps
}

// Apply applies one app after the other, and stops at the first error. The report says how far it got.
func (p *Plans) Apply(ctx context.Context, force bool) ([]Applied, error) {
	report := p.DryRun()
	for i := range report {
		report[i].skip()
	}
	written := map[manifest.ID]bool{}
	for i, app := range p.apps {
		// A plan is out of date once an earlier app has written one of its objects, such as a namespace,
		// or config that it reads.
		var err error
		needed := append(p.plans[i].Writes(), p.plans[i].Expected...)
		if slices.ContainsFunc(needed, func(id manifest.ID) bool { return written[id] }) {
			err = p.planAgain(ctx, i, force)
		}
		if err == nil {
			report[i].Result = Stopped
			report[i].Objects, err = p.plans[i].Apply(ctx, force)
		}
		if err != nil {
			return report, app.own(err)
		}
		report[i].Result = Done
		for _, id := range p.plans[i].Writes() {
			written[id] = true
		}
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
	plan, err := p.client.Plan(ctx, p.apps[i].Project, objects, p.options)
	if err != nil {
		return err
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
		if outcome.Action != cluster.Unchanged && outcome.Action != cluster.Kept {
			a.Objects[i].Action = cluster.Skipped
			a.Objects[i].Reason = ""
		}
	}
}
