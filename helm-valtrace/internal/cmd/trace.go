package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/fields"
	"kustz-valtrace/helm-valtrace/internal/feature/trace"
	"kustz-valtrace/internal/cli"
)

func (p *plugin) traceCommand() *cobra.Command {
	in, q := &input{plugin: p}, trace.Question{}
	cmd := &cobra.Command{
		Use:   "trace [NAME] CHART",
		Short: "Show who set each value, and what that overrode",
		Long: "Show who set each value, and what that overrode.\n\n" +
			"It takes the chart and the values flags of helm template. It runs templates only to learn\n" +
			"which values are secret, so it works on values that break a schema or a template. For an\n" +
			"app that has no chart, it shows the line of each field of its objects.",
		Example: `  helm valtrace trace ./platform -f base.yaml -f prod.yaml --set image.tag=ci-42
  helm valtrace trace ./platform -f prod.yaml --all --key 'cache.*'
  helm valtrace trace ./platform -f prod.yaml -o yaml --check-helm
  helm valtrace trace --from clusters/prod --app shop`,
		Args: in.args(0, 1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Annotate, q.Flags = in.format == "yaml", in.values
			printed, err := askApp(cmd.Context(), in, args, q.Ask, fields.Question{Keys: q.Keys, NeedsChart: q.CheckHelm})
			switch check := printed.Check; {
			case err != nil || check == nil:
				return err
			case check.Failure != nil:
				return check.Failure
			default:
				return cli.Verdict(cli.Tell(p.App, *check), check.Agrees())
			}
		},
	}
	cmd.Flags().BoolVarP(&q.All, "all", "a", false, "list the keys that keep their defaults too")
	addKeyFlag(cmd, &q.Keys)
	cmd.Flags().BoolVar(&q.CheckHelm, "check-helm", false, "ask your own Helm binary too, and exit 1 on any difference")
	cli.OutputFlag[trace.Report](cmd, &in.format)
	in.addInputFlags(cmd)
	return cmd
}
