package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/apps"
	"kustz-valtrace/internal/cli"
)

func (p *plugin) appsCommand() *cobra.Command {
	in := &input{plugin: p}
	cmd := &cobra.Command{
		Use:   "apps",
		Short: "List the apps of a repository, and what each is made from",
		Long: "List the apps of a repository, and what each is made from.\n\n" +
			"It reads Argo CD, Flux, kustomize, helmfile, kustz.yml and .valtrace.yaml, and\n" +
			"needs no chart. Give an app's id to --app in any other command.",
		Example: `  helm valtrace apps --from .
  helm valtrace apps --from clusters/prod -o json`,
		Args: cli.Args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := in.findApps(cmd.Context())
			if err != nil {
				return err
			}
			listed, err := apps.List(cmd.Context(), found.session, found.Apps)
			if err == nil {
				err = cli.Print(p.App, in.format, listed)
			}
			if failures := listed.Failures(); err == nil && failures.Err() != nil {
				return failures
			}
			p.Warn(listed.Findings...)
			return err
		},
	}
	cmd.Flags().SortFlags = false
	cli.OutputFlag[apps.Report](cmd, &in.format)
	in.addRepositoryFlags(cmd)
	return cmd
}
