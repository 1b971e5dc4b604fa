package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/blame"
	"kustz-valtrace/helm-valtrace/internal/feature/fields"
	"kustz-valtrace/internal/cli"
)

func (p *plugin) blameCommand() *cobra.Command {
	in, q := &input{plugin: p}, blame.Question{}
	cmd := &cobra.Command{
		Use:   "blame [NAME] CHART",
		Short: "Print the manifests, and mark each field with the value that decides it",
		Long: "Print the manifests, and mark each field with the value that decides it.\n\n" +
			"It changes your values one by one, renders, and compares. Those that decide\n" +
			"nothing are listed at the end. Nothing contacts a cluster. For an app that has\n" +
			"no chart, it marks each field with its line.",
		Example: `  helm valtrace blame ./platform -f base.yaml -f prod.yaml
  helm valtrace blame plat ./platform -f prod.yaml --all --object Deployment/plat-platform
  helm valtrace blame ./platform -f prod.yaml -s templates/deployment.yaml`,
		Args: in.args(0, 1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			q.WithManifests = in.format != "json"
			ofOther := fields.Question{Objects: q.Objects, NeedsChart: len(q.Templates) > 0}
			_, err := askApp(cmd.Context(), in, args, q.Ask, ofOther)
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&q.All, "all", "a", false, "mark what the chart's defaults decide too")
	flags.StringArrayVar(&q.Objects, "object", nil, "only this `KIND/NAME`, which may be a glob or a kind alone")
	flags.StringArrayVarP(&q.Templates, "show-only", "s", nil, "only what this `TEMPLATE` renders")
	in.addRenderFlags(cmd)
	cli.OutputFlag[blame.Report](cmd, &in.format)
	in.addInputFlags(cmd)
	return cmd
}
