package cmd

import (
	"cmp"
	"context"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/shared/diag"
)

// This file has status and delete, as they run with -R.

// deployment is the apps of -R in the order of their needs, with the cluster that they go to.
type deployment struct {
	client  *cluster.Client
	apps    monorepo.Apps
	skipped []monorepo.Label
}

func (i *installed) findMany(ctx context.Context, args []string) (d deployment, err error) {
	if len(args) > 0 {
		return d, diag.Errorf(diag.Origin{}, "%s names one app, and -R finds many", args[0]).Fix("leave one of the two out")
	}
	s, err := i.selection()
	if err != nil {
		return d, err
	}
	apps, findings := s.Describe(ctx, workspaceOf(i.app), &i.app.Secrets)
	if err := i.warnOrStop(findings, "the cluster was not asked"); err != nil {
		return d, err
	}
	client, err := i.connection.connect(apps.Specs()...)
	return deployment{client, apps, s.Skipped}, err
}

func (i *installed) statusMany(ctx context.Context, args []string, format cli.Format) error {
	d, err := i.findMany(ctx, args)
	if err != nil {
		return err
	}
	stop := i.app.Progress("Asking the cluster")
	report, err := monorepo.Status(ctx, d.client, d.apps, &i.app.Secrets)
	stop()
	if err != nil {
		return err
	}
	report.Skipped = d.skipped
	return cli.Verdict(cli.Print(i.app, format, report), report.Ready)
}

func (o *deleteOptions) runMany(ctx context.Context, args []string) error {
	if o.plan.Discard != nil {
		return diag.Errorf(diag.Origin{}, "--discard does not go with -R").Fix("delete that one app alone")
	}
	d, err := o.findMany(ctx, args)
	if err != nil {
		return err
	}
	stop := o.app.Progress("Asking the cluster")
	deletions, err := monorepo.PlanDeletions(ctx, d.client, d.apps, o.plan)
	stop()
	if err != nil {
		return o.fail(err, unchanged)
	}
	o.app.Warn(d.client.Warnings()...)
	preview := deletions.Preview()
	preview.Skipped = d.skipped
	if o.dryRun || len(preview.Apps) == 0 {
		preview.DryRun = o.dryRun
		return cli.Print(o.app, o.format, preview)
	}
	if !o.yes {
		if err := cli.Tell(o.app, preview); err != nil {
			return err
		}
		if err := o.ask("This deletes " + preview.Summary() + "."); err != nil {
			return err
		}
	}
	stop = o.app.Progress("Deleting")
	report, err := deletions.Run(ctx)
	stop()
	report.Skipped = d.skipped
	printErr := cli.Print(o.app, o.format, report)
	return cmp.Or(o.fail(err, "the delete stopped midway; the same command will finish it"), printErr)
}
