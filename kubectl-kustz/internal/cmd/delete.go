package cmd

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

type deleteOptions struct {
	*installed
	yes, dryRun bool
	plan        cluster.Options
	format      cli.Format
}

func newDelete(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete [APP]",
		Short: "Remove an app from a cluster",
		Long: `Delete what the app's inventory lists, after showing it and asking. The rules
are those of apply --prune, so it keeps claims and their owners, what has a keep
mark, and config that is in use or holds someone else's keys. The app's
history goes too. After an interruption, the same command finishes the job.

With -R, each app goes before those that it needs.`,
		Example: `  kubectl kustz delete --env staging --dry-run
  kubectl kustz delete shop/staging -n shop-staging --yes
  kubectl kustz delete -R apps --env staging`,
	}
	o := &deleteOptions{installed: addInstalled(app, cmd)}
	o.addRecursive(cmd)
	flags := cmd.Flags()
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show what would go, and change nothing")
	flags.DurationVar(&o.plan.Timeout, "timeout", 2*time.Minute, "how long the pods get to end; 0 is no limit")
	addDiscard(cmd, &o.plan)
	cli.OutputFlag[cluster.DeleteReport](cmd, &o.format)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return o.run(cluster.WithRequestLimit(cmd.Context()), args)
	}
	return cmd
}

func (o *deleteOptions) run(ctx context.Context, args []string) error {
	o.plan.News = func(news string) { o.app.Sayf(output.Plain, "%s", news) }
	if o.isMany() {
		return o.runMany(ctx, args)
	}
	stop := o.app.Progress("Asking the cluster")
	defer stop()
	client, found, err := o.find(ctx, args)
	var deletion *cluster.Deletion
	if err == nil {
		deletion, err = client.PlanDeletion(ctx, found, o.plan)
	}
	stop()
	switch {
	case cluster.NotInstalled(err): // as after a run that has finished
		o.app.Warn(diag.From(err)...)
		nothing := cluster.DeleteReport{Installation: found, DryRun: o.dryRun, Objects: []cluster.Outcome{}}
		return cli.Print(o.app, o.format, nothing)
	case err != nil:
		return o.fail(err, unchanged)
	}
	o.app.Warn(client.Warnings()...)
	if o.dryRun {
		return cli.Print(o.app, o.format, deletion.Preview())
	}
	if err := o.confirm(found, deletion); err != nil {
		return err
	}
	stop = o.app.Progress("Deleting")
	report, err := deletion.Run(ctx)
	stop()
	printErr := cli.Print(o.app, o.format, report)
	return cmp.Or(o.fail(err, "the delete stopped midway; the same command will finish it"), printErr)
}

func (o *deleteOptions) confirm(app cluster.Installation, deletion *cluster.Deletion) error {
	if err := o.checkNamed(app, deletion.IsProtected(), "delete it"); err != nil || o.yes {
		return err
	}
	if err := cli.Tell(o.app, deletion.Preview()); err != nil {
		return err
	}
	return o.ask(fmt.Sprintf("This deletes %s from the namespace %s.", app, app.Namespace))
}
