package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/history"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/workers"
)

func (p *plugin) historyCommand() *cobra.Command {
	var format cli.Format
	cmd := &cobra.Command{
		Use:   "history RELEASE [KEY]",
		Short: "Show which revision changed each value, and why",
		Long: "Show which revision changed each value, and why.\n\n" +
			"An upgrade is compared with the revision that it started from, which passes over\n" +
			"failed ones. KEY may be a subtree or a glob.",
		Example: `  helm valtrace history plat -n prod
  helm valtrace history plat image.tag`,
		Args:              cli.Args(1, 2),
		ValidArgsFunction: byPosition(p.completeRelease, p.completeItsKey, cobra.NoFileCompletions),
		RunE: func(cmd *cobra.Command, args []string) error {
			q, s := history.Question{Keys: args[1:]}, p.newSession(session.Options{})
			ctx := workers.WithLimit(cmd.Context(), workers.NetworkLimit())
			_, err := ask(ctx, p, s, target.Target{Name: args[0]}, format, q.Ask)
			return err
		},
	}
	cli.OutputFlag[history.Report](cmd, &format)
	return cmd
}
