package cmd

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/release"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

type rollbackOptions struct {
	*installed
	to                       int
	yes, dryRun, force, wait bool
	plan                     cluster.Options
	format                   cli.Format
}

func newRollback(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback [APP]",
		Short: "Restore an earlier revision, with its config and Secrets",
		Long: `Apply the last good revision again, after showing the difference and the risks,
and asking. What has been added since is pruned by the rules of apply --prune.
Jobs are neither run again nor undone. After an interruption, the same command
finishes the job.`,
		Example: `  kubectl kustz rollback --env prod --dry-run
  kubectl kustz rollback shop/prod -n shop-prod --to 7 --yes --wait`,
	}
	o := &rollbackOptions{installed: addInstalled(app, cmd)}
	flags := cmd.Flags()
	flags.IntVar(&o.to, "to", 0, "restore the revision `N`, and not the last good one")
	cli.Complete(cmd, "to", cobra.NoFileCompletions)
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the difference and the risks, and change nothing")
	addDiscard(cmd, &o.plan)
	flags.BoolVar(&o.force, "force-conflicts", false, "take over fields that another manager has set")
	flags.BoolVar(&o.plan.TakeOwnership, "take-ownership", false, "overwrite what has since passed to another owner")
	flags.BoolVar(&o.wait, "wait", false, "wait until every object is ready")
	flags.DurationVar(&o.plan.Timeout, "timeout", 5*time.Minute, "limit for --wait, and for another run; 0 is none")
	cli.OutputFlag[release.Rollback](cmd, &o.format)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("to") && o.to < 1 {
			return diag.Errorf(diag.Origin{}, "--to is %d, and revisions count from 1", o.to).
				Fix("kubectl kustz history lists them")
		}
		return o.run(cluster.WithRequestLimit(cmd.Context()), args)
	}
	return cmd
}

func (o *rollbackOptions) run(ctx context.Context, args []string) error {
	o.plan.Applies, o.plan.AwaitsRollout = !o.dryRun, o.wait
	o.plan.News = func(news string) { o.app.Sayf(output.Plain, "%s", news) }
	stop := o.app.Progress("Asking the cluster")
	defer stop()
	client, found, err := o.require(ctx, args)
	var plan *cluster.Plan
	if err == nil {
		plan, err = client.PlanRollback(ctx, found, o.to, o.plan, &o.app.Secrets)
	}
	if err == nil {
		err = cmp.Or(cluster.CheckDiscards(plan), checkRollback(ctx, plan, o.force))
	}
	if stop(); err != nil {
		return o.fail(err, unchanged)
	}
	report := release.Preview(found, plan, &o.app.Secrets)
	if o.dryRun {
		o.app.Warn(client.Warnings()...)
		return cli.Print(o.app, o.format, report)
	}
	if report.Changes() {
		if err := o.confirm(found, plan, report); err != nil {
			return err
		}
	}
	err = restore(ctx, plan, &report, o.force)
	o.app.Warn(client.Warnings()...)
	printErr := cli.Print(o.app, o.format, report)
	return cmp.Or(o.fail(err, "the rollback is not complete; the same command will go on with it"), printErr)
}

// checkRollback lets no --yes overwrite what others have made, since every script needs that flag.
func checkRollback(ctx context.Context, plan *cluster.Plan, force bool) error {
	const fix = "check the environment and the namespace; rollback --take-ownership overwrites it"
	return append(diag.From(plan.Check(ctx, force)), cluster.Refuse(plan.Overwrites(), fix)...).Err()
}

func (o *rollbackOptions) confirm(app cluster.Installation, plan *cluster.Plan, preview release.Rollback) error {
	if err := o.checkNamed(app, plan.IsProtected(), "roll it back"); err != nil {
		return err
	}
	if err := cli.Tell(o.app, preview); err != nil || o.yes {
		return err
	}
	return o.ask(fmt.Sprintf("This takes %s in the namespace %s back to revision %d.", app, app.Namespace, preview.To))
}

// restore carries a rollback out, and brings its report up to date.
func restore(ctx context.Context, plan *cluster.Plan, report *release.Rollback, force bool) (err error) {
	report.DryRun = false
	report.Objects, err = plan.Apply(ctx, force)
	if report.Revision = plan.Revision(); err != nil || !plan.AwaitsRollout {
		return err
	}
	if err = plan.Wait(ctx, plan.Timeout, plan.News); err == nil {
		report.Objects, err = plan.PruneNow(ctx)
	}
	return err
}

// rollBack follows an apply that has failed. Its error says where each app that failed stands now.
func (o *applyOptions) rollBack(ctx context.Context, client *cluster.Client, failure error) error {
	failures := client.Failures()
	if len(failures) == 0 || ctx.Err() != nil {
		return failure
	}
	o.app.Warn(diag.From(failure)...)
	var states diag.List
	for _, failed := range failures {
		state := fmt.Sprintf("%s has failed, and was not rolled back", failed.Owner())
		to, err := o.undo(ctx, failed)
		switch o.app.Warn(diag.From(err)...); {
		case err == nil:
			state = fmt.Sprintf("%s has failed, and is back at revision %d", failed.Owner(), to)
		case to != 0:
			state = fmt.Sprintf("%s has failed, and so has its rollback to revision %d", failed.Owner(), to)
		}
		states.Add(diag.Errorf(diag.Origin{}, "%s", state).Under("rollback", ""))
	}
	return states
}

// undo returns the revision that it has begun to restore, or 0. It prints on standard error, after apply's report.
func (o *applyOptions) undo(ctx context.Context, failed *cluster.Plan) (to int, err error) {
	app, plan, err := failed.PlanUndo(ctx, &o.app.Secrets)
	if err == nil {
		err = checkRollback(ctx, plan, o.force)
	}
	if err != nil {
		return 0, err
	}
	plan.News = func(news string) { o.app.Sayf(output.Plain, "%s", news) }
	report := release.Preview(app, plan, &o.app.Secrets)
	_ = cli.Tell(o.app, report) // a closed terminal must not stop the rollback
	return report.To, restore(ctx, plan, &report, o.force)
}
