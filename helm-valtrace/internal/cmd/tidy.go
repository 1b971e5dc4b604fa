package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/compare"
	"kustz-valtrace/helm-valtrace/internal/feature/tidy"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
)

type tidyOptions struct {
	input
	tidy.Question
	environments []string
}

func (p *plugin) tidyCommand() *cobra.Command {
	o := &tidyOptions{input: input{plugin: p, onlyReleases: true}}
	cmd := &cobra.Command{
		Use:   "tidy CHART",
		Short: "Find the lines of your values files that can go",
		Long: "Find the lines of your values files that can go.\n\n" +
			"It first proves that the values stay the same. By default only what repeats the\n" +
			"layer beneath it goes. Name every use of the files with --env, and what always\nloses goes too.",
		Example: `  helm valtrace tidy ./platform -f base.yaml -f prod.yaml
  helm valtrace tidy ./platform -f base.yaml --env staging=staging.yaml --env prod=prod.yaml --write`,
		Args: o.args(0, 1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Write && o.options.AnyChartVersion {
				return misuse(cmd, "--write needs the defaults of the wanted chart, so it takes no --any-chart-version")
			}
			o.WithEdits, o.Finish = o.format != "json", p.Finish
			if o.inRepository {
				return o.runOnApps(cmd.Context())
			}
			return o.runOnChart(cmd.Context(), o.typed(args))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.Write, "write", false, "remove the lines from the files")
	flags.BoolVar(&o.DropNulls, "drop-nulls", false,
		"also remove nulls copied from the chart, where the manifests stay the same")
	addEnvFlag(cmd, &o.environments)
	o.addRenderFlags(cmd)
	cli.OutputFlag[tidy.Report](cmd, &o.format)
	o.addInputFlags(cmd)
	return cmd
}

func (o *tidyOptions) runOnChart(ctx context.Context, chart target.Target) error {
	environments, err := compare.Environments(o.environments, chart, o.values)
	if err != nil {
		return err
	}
	if len(environments)+len(o.values.Files) == 0 {
		return diag.Errorf(diag.Origin{}, "there is no values file to tidy").Fix("name one with -f or --env")
	}
	o.Complete = len(environments) > 0
	for _, environment := range environments {
		o.Targets = append(o.Targets, environment.Target)
	}
	if !o.Complete {
		o.Targets = []target.Target{chart}
	}
	_, err = ask(ctx, o.plugin, o.newSession(o.options), chart, o.format, o.Ask)
	return err
}

func (o *tidyOptions) runOnApps(ctx context.Context) error {
	if len(o.values.Layers()) > 0 {
		return diag.Errorf(diag.Origin{}, "tidy --from proves its edits on what the repository deploys").
			Fix("leave out -f and --set")
	}
	found, err := o.findApps(ctx)
	if err == nil {
		o.Targets, err = found.Some()
	}
	if err != nil {
		return err
	}
	o.Repository = found.repository
	_, err = ask(ctx, o.plugin, found.session, target.Target{}, o.format, o.Ask)
	return err
}
