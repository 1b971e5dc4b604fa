package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/where"
	"kustz-valtrace/internal/cli"
)

func (p *plugin) whereCommand() *cobra.Command {
	in, q := &input{plugin: p, onlyReleases: true}, where.Question{}
	cmd := &cobra.Command{
		Use:   "where FIELD [NAME] CHART",
		Short: "Find the key that sets a field of the manifests",
		Long: "Find the key that sets a field of the manifests.\n\n" +
			"FIELD is a name such as tolerations, or the end of a path such as\n" +
			"resources.limits.memory. It need not be rendered yet. Each answer is YAML to\n" +
			"paste, with any switch that must be on, and is proved by a render.",
		Example: `  helm valtrace where tolerations ./platform -f prod.yaml
  helm valtrace where annotations ./platform --object Ingress
  helm valtrace where resources.limits.memory --from clusters/prod --app shop`,
		Args:              in.args(1, 1, 2),
		ValidArgsFunction: byPosition(completeField, completeChart),
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Field = args[0]
			_, err := askOne(cmd.Context(), in, args[1:], q.Ask)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&q.Objects, "object", nil, "only this `KIND/NAME`, which may be a glob or a kind alone")
	flags.BoolVarP(&q.All, "all", "a", false, "print an example for every key, and not only for the first three")
	in.addRenderFlags(cmd)
	cli.OutputFlag[where.Report](cmd, &in.format)
	in.addInputFlags(cmd)
	return cmd
}

func completeField(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return startingWith(typed, where.UsualFields())
}
