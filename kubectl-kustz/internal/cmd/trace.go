package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/overlay"
	"kustz-valtrace/kubectl-kustz/internal/feature/trace"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objecttrace"
)

type traceOptions struct {
	*config
	all     bool
	globs   []string
	format  cli.Format
	overlay *overlay.Overlay
}

func newTrace(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace",
		Short: "Show who set each field, variable and generated key",
		Long: `Show the file and line behind each value, and what it overrode. Fields go by
their paths, variables by env.CONTAINER.NAME, and generated keys by
configmap.NAME.KEY and secret.NAME.KEY. The objects that resources brings in
follow, field by field.

With -k it shows the objects of any kustomization, and needs no kustz.yml.`,
		Example: `  kubectl kustz trace --env prod
  kubectl kustz trace --env prod --key 'env.*.LOG_LEVEL'
  kubectl kustz trace -k overlays/prod --key '**.image'`,
	}
	o := &traceOptions{config: addConfig(app, cmd)}
	cmd.Flags().BoolVar(&o.all, "all", false, "also list the defaults")
	cmd.Flags().StringArrayVar(&o.globs, "key", nil, "list only the keys at or below this `glob`")
	cli.Complete(cmd, "key", o.completeKey)
	o.overlay = addOverlay(app, cmd, "key")
	cli.OutputFlag[trace.Report](cmd, &o.format)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) }
	return cmd
}

func (o *traceOptions) run(ctx context.Context) error {
	if o.overlay.Dir != "" {
		return o.runOverlay(ctx)
	}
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
	objects, err := p.Resources(ctx)
	if err != nil {
		o.app.Warn(diag.Warnf(p.Spec.Origin, "the app does not build, so the objects of its resources are not listed").
			Fix("kubectl kustz validate says why"))
	}
	report.Objects = objecttrace.List(objects, o.globs, &o.app.Secrets)
	return cli.Print(o.app, o.format, report)
}

func (o *traceOptions) runOverlay(ctx context.Context) error {
	stop := o.app.Progress("Building")
	objects, warnings, err := o.overlay.Trace(ctx, o.globs)
	stop()
	if err != nil {
		return err
	}
	o.app.Warn(warnings...)
	return cli.Print(o.app, o.format, trace.Report{Objects: objects, IsOverlay: true})
}
