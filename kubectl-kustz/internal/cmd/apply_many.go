package cmd

import (
	"context"
	"slices"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/shared/output"
)

const unchanged = "nothing was changed"

func (o *applyOptions) runMany(ctx context.Context) error {
	s, apps, err := o.builtAll(ctx)
	if err != nil {
		return err
	}
	if findings := slices.Concat(s.Findings, apps.Findings(), apps.Conflicts(""), s.Link(apps)); findings.Err() != nil {
		return o.fail(findings, unchanged)
	}
	client, err := o.connection.connect(apps.Specs()...)
	if err != nil {
		return err
	}
	plans, err := o.planMany(ctx, client, apps.Ordered())
	if err != nil {
		return o.fail(err, unchanged)
	}
	if err := o.warnOrStop(append(s.Findings, apps.Findings()...), unchanged); err != nil {
		return err
	}
	if err := plans.CheckDiscards(); err != nil {
		return o.fail(err, unchanged)
	}
	report := monorepo.ApplyReport{DryRun: o.dryRun, Apps: plans.DryRun(), Skipped: s.Skipped}
	say := func(app, news string) { o.app.Sayf(output.Plain, "%s: %s", app, news) }
	return o.carryOut(client, stages{
		overwrites: plans.Overwrites(),
		apply: func() (err error) {
			defer o.app.Progress("Applying")()
			report.Apps, err = plans.Apply(ctx, o.force, say)
			return err
		},
		wait:          func() error { return plans.Wait(ctx, o.plan.Timeout, say) },
		prune:         func() error { return plans.PruneNow(ctx, report.Apps) },
		show:          func() error { return cli.Print(o.app, o.format, report) },
		stoppedMidway: func() string { return report.StoppedMidway() }, //nolint:gocritic // the report changes first
	})
}

// planMany does every dry run. Only now is the namespace known of the apps that name none.
func (o *applyOptions) planMany(
	ctx context.Context, client *cluster.Client, apps monorepo.Apps,
) (*monorepo.Plans, error) {
	if err := apps.Conflicts(client.Namespace).Err(); err != nil {
		return nil, err
	}
	defer o.app.Progress("Asking the cluster")()
	plans, err := monorepo.Plan(ctx, client, apps, o.plan)
	if err != nil {
		return nil, err
	}
	return plans, plans.Check(ctx, o.force)
}
