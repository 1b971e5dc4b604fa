package cmd

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

type applyOptions struct {
	*config
	connection          connection
	plan                cluster.Options
	force, wait, dryRun bool
	rollsBack           bool
	format              cli.Format
	// client is set once the plans are being carried out.
	client *cluster.Client
}

func newApply(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Apply the app to a cluster",
		Long: `Apply the app by server-side apply. Every object gets a dry run first, so one
that the cluster refuses means that nothing is changed. After an interruption,
the same command finishes the job.

A job with when: before must complete before the workloads are touched, and one
with when: after starts once they are rolled out.

Pods restart when config changes that they read only at their start. With
--wait, --prune follows a successful rollout.

An apply that changes something records a revision, which rollback can restore.
It waits for any other run that is changing the app.

Overwriting what another app, environment or tool made needs a yes on a
terminal, or --yes. What was applied with protect: true needs --take-ownership.`,
		Example: `  kubectl kustz apply --env prod --dry-run
  kubectl kustz apply --env prod --prune --wait
  kubectl kustz apply -R apps --env prod`,
	}
	o := &applyOptions{config: addConfig(app, cmd), connection: addConnection(app, cmd)}
	o.addRecursive(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.plan.Prune, "prune", false, "delete what the app applied earlier and has no more")
	addDiscard(cmd, &o.plan)
	flags.BoolVar(&o.force, "force-conflicts", false, "take over fields that another manager has set")
	addTakeOver(cmd, &o.plan)
	flags.BoolVar(&o.plan.TakeOwnership, "take-ownership", false, "overwrite what another app or environment protects")
	flags.BoolVarP(&o.plan.Yes, "yes", "y", false, "overwrite what others made, unless it is protected")
	flags.BoolVar(&o.wait, "wait", false, "wait until every object is ready")
	flags.BoolVar(&o.rollsBack, "rollback-on-failure", false, "wait, and restore the last good revision if that fails")
	flags.DurationVar(&o.plan.Timeout, "timeout", 5*time.Minute, "limit for --wait, a job or another run; 0 is none")
	flags.BoolVar(&o.dryRun, "dry-run", false, "do the server's dry runs, and change nothing")
	cli.OutputFlag[cluster.Report](cmd, &o.format)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cluster.WithRequestLimit(cmd.Context())
		err := o.run(ctx)
		if err != nil && o.rollsBack && o.client != nil {
			return o.rollBack(ctx, o.client, err)
		}
		return err
	}
	return cmd
}

func addTakeOver(cmd *cobra.Command, options *cluster.Options) {
	cmd.Flags().StringSliceVar(&options.TakeOver, "take-over", nil,
		"make all the fields of this `MANAGER` the app's own")
}

func addDiscard(cmd *cobra.Command, options *cluster.Options) {
	cmd.Flags().StringArrayVar(&options.Discard, "discard", nil, "delete the object `KIND/NAME`, which would be kept")
	cli.Complete(cmd, "discard", cobra.NoFileCompletions)
}

func (o *applyOptions) run(ctx context.Context) error {
	if o.plan.Discard != nil && !o.plan.Prune {
		return diag.Errorf(diag.Origin{}, "--discard needs --prune").Fix("add --prune")
	}
	o.wait = o.wait || o.rollsBack
	o.plan.Applies, o.plan.AwaitsRollout = !o.dryRun, o.plan.Prune && o.wait
	if o.isMany() {
		return o.runMany(ctx)
	}
	p, objects, err := o.objects(ctx)
	if err != nil {
		return err
	}
	if p.Unlisted != nil {
		return p.Unlisted
	}
	client, err := o.connection.connect(p.Spec)
	if err != nil {
		return err
	}
	stop := o.app.Progress("Asking the cluster")
	defer stop()
	o.plan.News = func(news string) {
		stop()
		o.app.Sayf(output.Plain, "%s", news)
	}
	plan, err := client.Plan(ctx, p, objects, o.plan)
	if err == nil {
		err = cmp.Or(cluster.CheckDiscards(plan), plan.Check(ctx, o.force))
	}
	stop()
	if err != nil {
		return o.fail(err, unchanged)
	}
	report := cluster.Report{Namespace: plan.Namespace, DryRun: o.dryRun, Objects: plan.Outcomes()}
	return o.carryOut(client, stages{
		overwrites: plan.Overwrites(),
		apply: func() (err error) {
			stop = o.app.Progress("Applying")
			defer stop()
			report.Objects, err = plan.Apply(ctx, o.force)
			report.Revision = plan.Revision()
			return err
		},
		wait: func() error { return plan.Wait(ctx, o.plan.Timeout, o.plan.News) },
		prune: func() (err error) {
			report.Objects, err = plan.PruneNow(ctx)
			return err
		},
		show:          func() error { return cli.Print(o.app, o.format, report) },
		stoppedMidway: func() string { return report.StoppedMidway() }, //nolint:gocritic // the report changes first
	})
}

// stages are the parts of an apply, of one app or of many. They share a report.
type stages struct {
	overwrites               []string
	apply, wait, prune, show func() error
	stoppedMidway            func() string
}

// carryOut prints the report as soon as it is complete, which is before the wait unless a prune follows that.
func (o *applyOptions) carryOut(client *cluster.Client, s stages) error {
	var stopped, unready error
	if o.client = client; !o.dryRun {
		if err := o.confirm(s.overwrites); err != nil {
			return err
		}
		if stopped = s.apply(); stopped == nil && o.plan.AwaitsRollout {
			if unready = s.wait(); unready == nil {
				stopped = s.prune()
			}
		}
	}
	o.app.Warn(client.Warnings()...)
	printErr := s.show()
	switch {
	case stopped != nil:
		return o.fail(stopped, s.stoppedMidway())
	case unready != nil:
		return o.fail(unready, "nothing was pruned")
	case printErr != nil || !o.wait || o.dryRun || o.plan.AwaitsRollout:
		return printErr
	}
	return s.wait()
}

func (o *applyOptions) confirm(overwrites []string) error {
	switch {
	case len(overwrites) == 0 || o.app.Confirm(overwrites):
		return nil
	case o.app.CanAsk():
		return diag.Errorf(diag.Origin{}, unchanged)
	}
	const fix = "check --env and the namespace; diff shows what would change, and --yes overwrites it"
	return o.fail(cluster.Refuse(overwrites, fix), unchanged)
}
