package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/diag"
)

func newStatus(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [APP]",
		Short: "Show whether an app is ready, and what holds it up",
		Long: `Show the rollout of each workload, and what its pods and events say against it.
The exit code is 0 if the app is ready, 1 if it is not, and 2 for an error.`,
		Example: `  kubectl kustz status --env prod
  kubectl kustz status shop -n shop-prod
  kubectl kustz status -R apps --env prod`,
	}
	chosen := addInstalled(app, cmd)
	chosen.addRecursive(cmd)
	var format cli.Format
	cli.OutputFlag[cluster.Status](cmd, &format)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cluster.WithRequestLimit(cmd.Context())
		if chosen.isMany() {
			return chosen.statusMany(ctx, args, format)
		}
		stop := app.Progress("Asking the cluster")
		defer stop()
		client, found, err := chosen.find(ctx, args)
		status := cluster.Absent(found)
		if err == nil {
			status, err = client.Status(ctx, found, &app.Secrets)
		}
		stop()
		if err != nil && !cluster.NotInstalled(err) {
			return err
		}
		app.Warn(diag.From(err)...)
		return cli.Verdict(cli.Print(app, format, status), status.Ready)
	}
	return cmd
}
