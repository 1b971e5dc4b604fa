package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/plan"
	"kustz-valtrace/helm-valtrace/internal/release"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
)

type planOptions struct {
	*input
	format   cli.Format
	flags    plan.Flags
	exitCode bool
}

type planReport struct {
	Helm    helmReport       `json:"helm"`
	Release releaseReport    `json:"release"`
	Chart   string           `json:"chart"`
	Mode    plan.Mode        `json:"mode"`
	Dangers diag.List        `json:"dangers"`
	Changes []release.Change `json:"changes"`
	User    map[string]any   `json:"user"`
	Values  map[string]any   `json:"values"`
	Notes   []string         `json:"notes"`
	Masked  []string         `json:"masked"`
}

func (p *plugin) planCommand() *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan RELEASE CHART",
		Short: "Predict what helm upgrade will do to a release's values",
		Long: "Predict what helm upgrade will do to a release's values.\n\n" +
			"It takes the values flags of helm upgrade, leads with the dangers, and changes\nnothing.",
		Example: `  helm valtrace plan plat ./platform --set image.tag=ci-43
  helm valtrace plan plat ./platform --reuse-values
  helm valtrace plan plat ./platform -f base.yaml -f prod.yaml --exit-code`,
		Args:              cli.Args(2, 2),
		ValidArgsFunction: p.completeReleaseAndChart,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.flags.Reset, "reset-values", false, "drop the release's values")
	flags.BoolVar(&o.flags.Reuse, "reuse-values", false, "keep the release's values, and its chart's defaults too")
	flags.BoolVar(&o.flags.ResetThenReuse, "reset-then-reuse-values", false, "keep the release's values, over the new chart's defaults")
	flags.BoolVar(&o.exitCode, "exit-code", false, "exit 1 if any value would change")
	cli.Output(cmd, &o.format, cli.Text, cli.JSON)
	o.input = p.newInput(cmd)
	return cmd
}

// base returns the revision that the upgrade starts from, and its chart's true defaults.
func (o *planOptions) base(ctx context.Context, name string) (*release.Release, release.Defaults, error) {
	history, err := o.history(ctx, name)
	if err != nil {
		return nil, release.Defaults{}, err
	}
	from, err := history.UpgradeBase(ctx)
	if err != nil {
		return nil, release.Defaults{}, err
	}
	defaults, err := history.Defaults(ctx, from)
	return from, defaults, err
}

func (o *planOptions) run(ctx context.Context, name, reference string) error {
	chart, given, loadErr := o.load(ctx, reference)
	if shiftsArguments(loadErr) {
		return loadErr
	}
	from, defaults, err := o.base(ctx, name)
	if err = errors.Join(loadErr, err); err != nil {
		return err
	}
	upgrade, err := plan.New(from, chart, given, o.flags)
	if err != nil {
		return err
	}
	out := o.Stdout()
	report := planReport{Helm: describe(chart.Engine), Release: describeRelease(from), Chart: chart.Label(), Mode: upgrade.Mode,
		Changes: from.ChangesTo(upgrade.Trace), User: upgrade.Trace.User.Values, Values: upgrade.Trace.Values, Notes: append([]string{}, from.Limits()...)}
	report.Dangers = out.MaskFindings(upgrade.Dangers(report.Changes, defaults.Values, out.Value))
	if o.format == cli.JSON {
		mask := out.Redaction()
		report.User, report.Values, report.Changes = mask.Tree(report.User), mask.Tree(report.Values), maskChanges(mask, report.Changes)
		report.Masked = mask.Masked()
		render.JSON(out, report)
	} else {
		report.print(out)
	}
	if out.Err() == nil && o.exitCode && len(report.Changes) > 0 {
		return cli.ErrCheckFailed
	}
	return out.Err()
}

func (r planReport) print(out *render.Printer) {
	out.Linef(render.Bold, "Upgrade of %s from %s, to %s", r.Release.Name, r.Release, r.Chart)
	out.Linef(render.Faint, "%s", map[plan.Mode]string{
		plan.Reset:          "--reset-values drops the release's values.",
		plan.Reuse:          "--reuse-values keeps the release's values, and its chart's defaults too.",
		plan.ResetThenReuse: "--reset-then-reuse-values keeps the release's values, over the new defaults.",
		plan.Keep:           "With no values given, Helm keeps the release's, over the new defaults.",
		plan.Replace:        "With values given and no reuse flag, Helm drops the release's values.",
	}[r.Mode])
	for _, kind := range plan.Dangers() {
		dangers := slices.DeleteFunc(slices.Clone(r.Dangers), func(f *diag.Finding) bool { return f.Rule != kind.Name })
		if len(dangers) == 0 {
			continue
		}
		out.Blank()
		out.Linef(render.Red, "%s:", kind.Finds)
		for i, danger := range dangers {
			if out.Linef(render.Plain, "  %s (%s)", danger.Message, danger.Origin); i+1 == len(dangers) || dangers[i+1].Hint != danger.Hint {
				out.Line(render.Cell{Text: "  fix: ", Style: render.Green}, render.Cell{Text: danger.Hint})
			}
		}
	}
	out.Blank()
	printChanges(out, r.Changes)
	for _, note := range r.Notes {
		out.Linef(render.Yellow, "%s", note)
	}
}
