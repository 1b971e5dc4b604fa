package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/explain"
	"kustz-valtrace/helm-valtrace/internal/feature/fields"
	"kustz-valtrace/internal/cli"
)

func (p *plugin) explainCommand() *cobra.Command {
	in, q := &input{plugin: p}, explain.Question{}
	cmd := &cobra.Command{
		Use:   "explain KEY [NAME] CHART",
		Short: "Tell the whole story of one key or subtree",
		Long: "Tell the whole story of one key or subtree.\n\n" +
			"It shows each layer's value from the weakest to the strongest, the charts that\n" +
			"see it, its comment and its schema, and the fields that it decides. For an app\n" +
			"that has no chart, KEY is a field, such as spec.replicas.",
		Example: `  helm valtrace explain image.tag ./platform -f base.yaml -f prod.yaml
  helm valtrace explain cache ./platform -f prod.yaml --no-render
  helm valtrace explain image.tag --from clusters/prod --app shop`,
		Args:              in.args(1, 1, 2),
		ValidArgsFunction: byPosition(in.completeLocalKey, completeChart),
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Key = args[0]
			_, err := askApp(cmd.Context(), in, args[1:], q.Ask, fields.Question{Keys: args[:1], MustMatch: true})
			return err
		},
	}
	cmd.Flags().BoolVar(&q.NoRender, "no-render", false, "do not look for the fields that the keys decide")
	in.addRenderFlags(cmd)
	cli.OutputFlag[explain.Report](cmd, &in.format)
	in.addInputFlags(cmd)
	return cmd
}
