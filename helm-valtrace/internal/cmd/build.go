package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/build"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

func (p *plugin) buildCommand() *cobra.Command {
	in := &input{plugin: p}
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Print the objects that a repository's controllers would apply",
		Long: "Print the objects that a repository's controllers would apply.\n\n" +
			"Secrets are masked, so the output is for reading and for other checks. Whatever\n" +
			"cannot be built is named on standard error, and the exit code is then 2.",
		Example: `  helm valtrace build --from clusters/prod
  helm valtrace build --from . --app 'shop-*' --offline`,
		Args: cli.Args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := in.findApps(cmd.Context())
			if err == nil && len(found.Gaps) == 0 {
				_, err = found.Some()
			}
			if err != nil {
				return err
			}
			built, err := build.All(cmd.Context(), found.session, found.Apps)
			if p.printLog(found.session); err == nil {
				err = cli.Print(p.App, in.format, built)
			}
			p.Warn(built.Findings...)
			for _, note := range built.Notes {
				p.Sayf(output.Yellow, "%s", note)
			}
			if err == nil && built.Findings.Err() != nil {
				return diag.Errorf(diag.Origin{}, "not everything could be built").Fix("see the errors above")
			}
			return err
		},
	}
	cmd.Flags().SortFlags = false
	cli.OutputFlag[build.Report](cmd, &in.format)
	in.addRenderFlags(cmd)
	in.addRepositoryFlags(cmd)
	return cmd
}
