package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/compare"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
)

func (p *plugin) compareCommand() *cobra.Command {
	in, q := &input{plugin: p, onlyReleases: true}, compare.Question{}
	var environments []string
	cmd := &cobra.Command{
		Use:   "compare CHART --env NAME=FILE[,FILE] --env ...",
		Short: "Show the keys in which environments differ",
		Long: "Show the keys in which environments differ.\n\n" +
			"A ! marks a key that one environment sets while another inherits it.",
		Example: `  helm valtrace compare ./platform -f base.yaml --env staging=staging.yaml --env prod=prod.yaml
  helm valtrace compare ./platform --env defaults= --env prod=base.yaml,prod.yaml
  helm valtrace compare --from . --app '*shop*'`,
		Args: in.args(0, 1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, all, err := in.environments(cmd.Context(), args, environments)
			if err != nil {
				return err
			}
			q.Environments = all
			_, err = ask(cmd.Context(), p, r, all[0].Target, in.format, q.Ask)
			return err
		},
	}
	addEnvFlag(cmd, &environments)
	addKeyFlag(cmd, &q.Keys)
	cli.OutputFlag[compare.Report](cmd, &in.format)
	in.addInputFlags(cmd)
	return cmd
}

// environments returns those of --env, or else the chosen apps. There are two or more.
func (in *input) environments(
	ctx context.Context, args, flags []string,
) (*session.Session, []compare.Environment, error) {
	tooFew := diag.Errorf(diag.Origin{}, "compare needs two environments or more")
	if !in.inRepository {
		all, err := compare.Environments(flags, in.typed(args), in.values)
		if err == nil && len(all) < 2 {
			err = tooFew.Fix("give --env NAME=FILE for each")
		}
		return in.newSession(in.options), all, err
	}
	found, err := in.findApps(ctx)
	if err == nil && len(found.Chosen) < 2 {
		found.Problems.Add(tooFew.Fix("choose more apps with --app; helm valtrace apps lists them"))
		err = found.Problems
	}
	return found.session, compare.AppEnvironments(found.Chosen), err
}
