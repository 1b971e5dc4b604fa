package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/trace"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

type traceOptions struct {
	*config
	all    bool
	globs  []string
	format cli.Format
}

type traceReport struct {
	Keys    []values.Key `json:"keys"`
	Deleted []values.Key `json:"deleted"`
	Masked  []string     `json:"masked"`
}

func newTrace(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace",
		Short: "Show who set each field, variable and generated key",
		Long: `Show the file and line behind each value, and what it overrode. Fields go by
their paths, variables by env.CONTAINER.NAME, and generated keys by
configmap.NAME.KEY and secret.NAME.KEY.`,
		Example: `  kubectl kustz trace --env prod
  kubectl kustz trace --env prod --key 'env.*.LOG_LEVEL'`,
	}
	o := &traceOptions{config: addConfig(app, cmd)}
	cmd.Flags().BoolVar(&o.all, "all", false, "also list the defaults")
	cmd.Flags().StringArrayVar(&o.globs, "key", nil, "list only the keys at or below this `glob`")
	complete(cmd, "key", o.completeKey)
	cli.Output(cmd, &o.format, cli.Table, cli.JSON)
	cmd.RunE = func(*cobra.Command, []string) error { return o.run() }
	return cmd
}

func (o *traceOptions) run() error {
	p, err := o.load()
	if err != nil {
		return err
	}
	if err := p.Findings.Err(); err != nil {
		return err
	}
	p.Inputs.LearnFiles(&o.app.Secrets)
	o.app.Stderr().Findings(p.Findings)
	report := traceReport{Keys: []values.Key{}, Deleted: []values.Key{}, Masked: []string{}}
	glob, defaults, out := values.NewGlob(o.globs...), 0, o.app.Stdout()
	for _, key := range trace.Keys(p) {
		if !glob.Match(key.Path) {
			continue
		}
		if key.Origin.Kind == diag.Default && !o.all {
			defaults++
			continue
		}
		masked, hidden := key.Masked(out.Secrets)
		if hidden {
			report.Masked = append(report.Masked, masked.Key)
		}
		if text, ok := key.Value.(string); ok && key.IsFile && o.format != cli.JSON && strings.Contains(text, "\n") && masked.Value != secret.Masked(secret.Mask) {
			masked.Value = []any{render.Count(strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1, "line")}
		}
		if key.Deleted {
			report.Deleted = append(report.Deleted, masked)
		} else {
			report.Keys = append(report.Keys, masked)
		}
	}
	if o.format == cli.JSON {
		render.JSON(out, report)
	} else {
		printTrace(out, report, defaults)
	}
	return out.Err()
}

func printTrace(out *render.Printer, report traceReport, defaults int) {
	// The keys are masked already, by what they hold. By their paths, every reference to a Secret would be too.
	out.Secrets = &secret.Masker{Off: true}
	switch {
	case len(report.Keys)+len(report.Deleted) > 0:
		out.KeyTable(report.Keys, report.Deleted...)
	case defaults == 0:
		out.Linef(render.Plain, "No key matches.")
	}
	if defaults > 0 {
		out.Blank()
		out.Linef(render.Faint, "--all also lists %s.", render.Count(defaults, "default"))
	}
}
