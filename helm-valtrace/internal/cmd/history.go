package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/history"
	"kustz-valtrace/helm-valtrace/internal/feature/history/commits"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/workers"
)

type historyOptions struct {
	input
	keys  []string
	max   int
	chart string
}

func (p *plugin) historyCommand() *cobra.Command {
	o := &historyOptions{input: input{plugin: p}}
	cmd := &cobra.Command{
		Use:   "history RELEASE [KEY]",
		Short: "Show which revision or commit changed each value, and why",
		Long: "Show which revision or commit changed each value, and why.\n\n" +
			"An upgrade is compared with the revision that it started from, which passes over\n" +
			"failed ones. KEY may be a subtree or a glob. With --chart and values flags, each\n" +
			"value that those files still hold gets its line.\n\n" +
			"With --from it reads git in place of a cluster, and lists the commits that changed\n" +
			"an app's computed values, whichever file they edited.",
		Example: `  helm valtrace history plat -n prod
  helm valtrace history plat image.tag --chart ./platform -f prod.yaml
  helm valtrace history --from . --app shop --key image.tag --max 5`,
		Args:              o.check,
		ValidArgsFunction: byPosition(p.completeRelease, p.completeItsKey, cobra.NoFileCompletions),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.inRepository {
				return o.runOnApp(cmd.Context())
			}
			q, s := history.Question{Keys: args[1:]}, p.newSession(o.options)
			ctx := workers.WithLimit(cmd.Context(), workers.NetworkLimit())
			_, err := ask(ctx, p, s, o.typed([]string{args[0], o.chart}), o.format, q.Ask)
			return err
		},
	}
	cmd.Flags().StringVar(&o.chart, "chart", "", "the `CHART` that the values flags belong to")
	addKeyFlag(cmd, &o.keys)
	cmd.Flags().IntVar(&o.max, "max", 0, "only the newest `N` commits that change something (default: all)")
	cli.OutputFlag[history.Report](cmd, &o.format)
	o.addInputFlags(cmd)
	return cmd
}

func (o *historyOptions) check(cmd *cobra.Command, args []string) error {
	o.inRepository = givenAny(cmd, "from", "app", "root")
	switch {
	case !o.inRepository && givenAny(cmd, "key", "max", "var", "helmfile"):
		return misuse(cmd, "--key, --max, --var and --helmfile need --from; for a release, give the key after its name")
	case !o.inRepository && o.chart == "" && len(o.values.Layers()) > 0:
		return misuse(cmd, "values flags need --chart")
	case !o.inRepository:
		return cli.Args(1, 2)(cmd, args)
	case len(args) > 0:
		return misuse(cmd, "with --from, choose the app with --app and the key with --key")
	case len(o.values.Layers()) > 0, givenAny(cmd, "chart", "version", "repo"),
		givenAny(cmd, "username", "password", "pass-credentials"):
		return misuse(cmd, "with --from, each commit names the chart and the values, so leave their flags out")
	case slices.Contains(o.repository.From, "-"):
		return misuse(cmd, "standard input has no history")
	case o.max < 0:
		return misuse(cmd, "--max cannot be negative")
	}
	return nil
}

func (o *historyOptions) runOnApp(ctx context.Context) error {
	run := o.newSession(o.options)
	q := commits.Question{Options: run.Options, Keys: o.keys, Max: o.max}
	var err error
	if q.Repository, err = repository.Open(ctx, o.repository, run); err != nil {
		return run.Masked(nil, err)
	}
	_, err = ask(ctx, o.plugin, run, target.Target{}, o.format, q.Ask)
	return err
}
