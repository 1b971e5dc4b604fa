package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/release"
)

func newHistory(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [APP]",
		Short: "List what was applied, when, by whom, and how it ended",
		Long: `List the revisions of an app. Each apply that changes something records one.
The last ten are kept, and always the last good one.`,
		Example: `  kubectl kustz history --env prod
  kubectl kustz history shop -n shop-prod -o json`,
	}
	chosen := addInstalled(app, cmd)
	var format cli.Format
	cli.OutputFlag[release.History](cmd, &format)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		stop := app.Progress("Asking the cluster")
		_, found, err := chosen.require(cmd.Context(), args)
		if stop(); err != nil {
			return err
		}
		report, err := release.HistoryOf(found)
		if err != nil {
			return err
		}
		return cli.Print(app, format, report)
	}
	return cmd
}
