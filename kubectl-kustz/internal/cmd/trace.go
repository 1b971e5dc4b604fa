package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/trace"
)

type traceOptions struct {
	*config
	all    bool
	globs  []string
	format cli.Format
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
	cli.Complete(cmd, "key", o.completeKey)
	cli.OutputFlag[trace.Report](cmd, &o.format)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) }
	return cmd
}

func (o *traceOptions) run(ctx context.Context) error {
	p, err := o.load(ctx)
	if err != nil {
		return err
	}
	if err := p.Findings.Err(); err != nil {
		return err
	}
	p.Inputs.LearnFiles(&o.app.Secrets)
	o.app.Warn(p.Findings...)
	report := trace.NewReport(trace.Keys(p), o.globs, o.all)
	report.Layers = p.Layers
	return cli.Print(o.app, o.format, report)
}
