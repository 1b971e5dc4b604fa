package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
)

type validateReport struct {
	Findings diag.List `json:"findings"`
}

func newValidate(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Report every problem in the app's files",
		Long: `Report every problem in the app's files, and in how their parts refer to each
other. It needs no cluster. The exit code is 1 if there is an error, and 2 if
the config cannot be read at all.`,
		Example: `  kubectl kustz validate
  kubectl kustz validate --env prod -o json`,
	}
	config := addConfig(app, cmd)
	var format cli.Format
	cli.Output(cmd, &format, cli.Text, cli.JSON)
	cmd.RunE = func(*cobra.Command, []string) error {
		p, err := config.load()
		if err != nil {
			return err
		}
		findings, out := p.Findings, app.Stdout()
		if _, err := p.Build(); err != nil {
			findings = diag.From(err)
		}
		errs, warnings := findings.Count(diag.Error), findings.Count(diag.Warning)
		switch {
		case format == cli.JSON:
			render.JSON(out, validateReport{out.MaskFindings(findings)})
		case len(findings) == 0:
			out.Linef(render.Green, "No problems.")
		default:
			out.Findings(findings)
			out.Blank()
			out.Linef(render.Bold, "%s, %s.", render.Count(errs, "error"), render.Count(warnings, "warning"))
		}
		return verdict(out, errs == 0)
	}
	return cmd
}

// verdict ends a command that has printed the report of a check.
func verdict(out *render.Printer, held bool) error {
	if held {
		return out.Err()
	}
	return cmp.Or(out.Err(), cli.ErrCheckFailed)
}
