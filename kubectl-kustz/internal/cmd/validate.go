package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/shared/diag"
)

func newValidate(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Report every problem in the app's files",
		Long: `Report every problem in the app's files, and in the objects that are built from
them, at the line that causes it. It needs no cluster. The exit code is 1 if
there is an error, and 2 if the config cannot be read at all.

With -k it checks any kustomization, for patches that match nothing, lists that
a patch replaces, and fields that Kubernetes does not have.`,
		Example: `  kubectl kustz validate
  kubectl kustz validate --env prod -o json
  kubectl kustz validate -R apps --all-envs
  kubectl kustz validate -k overlays/prod`,
	}
	config := addConfig(app, cmd)
	config.addRecursive(cmd)
	config.addAllEnvs(cmd)
	overlay := addOverlay(app, cmd)
	var format cli.Format
	cli.OutputFlag[project.Validation](cmd, &format)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if overlay.Dir != "" {
			findings, err := overlay.Validate(cmd.Context())
			if err != nil {
				return err
			}
			report := project.Validation{Findings: findings, IsOverlay: true}
			return cli.Verdict(cli.Print(app, format, report), findings.Err() == nil)
		}
		if config.isMany() {
			return config.validateMany(cmd.Context(), format)
		}
		p, err := config.load(cmd.Context())
		if err != nil {
			if format == "github" || format == "sarif" { // a pull request should show a syntax error at its line too
				_ = cli.Print(app, format, project.Validation{Findings: diag.From(err)})
			}
			return err
		}
		report := p.Validate(cmd.Context())
		return cli.Verdict(cli.Print(app, format, report), report.Findings.Err() == nil)
	}
	return cmd
}
