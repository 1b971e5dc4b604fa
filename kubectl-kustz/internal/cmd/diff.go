package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
	"kustz-valtrace/kubectl-kustz/internal/feature/overlay"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/review"
)

type diffOptions struct {
	*config
	connection connection
	plan       cluster.Options
	against    string
	base       string
	brief, all bool
	// failOn is empty if any difference fails.
	failOn  diag.Severity
	accept  []string
	format  cli.Format
	overlay *overlay.Overlay
}

func newDiff(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Compare the app with the cluster, another environment or a branch",
		Long: `Show what apply --prune would create, change and delete, with the line that
causes each change. The answer comes from a dry run on the server.

--against-env compares two environments instead. --base shows what the changes
on this branch do to every app beneath the current folder, in every environment,
and which of them are risky. Neither needs a cluster. With -k, --base shows the
same for any kustomization.

The exit code is 0 for no difference, 1 for a difference and 2 for an error.
With --base and --fail-on, it is 1 only for a risk that is not accepted.`,
		Example: `  kubectl kustz diff --env prod
  kubectl kustz diff --env prod --against-env staging
  kubectl kustz diff -R apps --env prod --brief
  kubectl kustz diff --base origin/main --fail-on warning -o markdown
  kubectl kustz diff -k overlays/prod --base main`,
	}
	o := &diffOptions{
		config:     addConfig(app, cmd),
		connection: addConnection(app, cmd),
		plan:       cluster.Options{Prune: true},
	}
	addTakeOver(cmd, &o.plan)
	cmd.Flags().StringVar(&o.against, "against-env", "", "compare with the environment `NAME`, not the cluster")
	cmd.Flags().BoolVar(&o.brief, "brief", false, "list the objects, and not their fields")
	cli.Complete(cmd, "against-env", o.completeEnv)
	cmd.Flags().StringVar(&o.base, "base", "", "compare with the commit where HEAD left the git `REF`")
	cmd.Flags().BoolVar(&o.all, "all", false, "with --base, list each app by itself, and all that is only counted")
	cli.Choice(cmd, cmd.Flags(), &o.failOn, "fail-on", "",
		"with --base, exit 1 for a risk this severe, not for a difference",
		"", diag.Warning, diag.Error, diag.Info, diag.Never)
	cli.AcceptRiskFlag(cmd, &o.accept, append(diag.RuleNames(risk.Rules()), review.RuleNotChecked))
	cli.Complete(cmd, "base", cobra.NoFileCompletions)
	o.addRecursive(cmd)
	o.addAllEnvs(cmd)
	cmd.Flags().Lookup("all-envs").Hidden = true // --base implies it, and nothing else takes it
	o.overlay = addOverlay(app, cmd, "base", "all", "fail-on", "accept-risk")
	cli.OutputFlag[review.Report](cmd, &o.format)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch err := o.checkMode(cmd); {
		case err != nil:
			return err
		case o.base != "":
			return o.runBase(cmd.Context(), cmd.Flags().Changed("config"))
		case o.isMany():
			return o.runMany(cluster.WithRequestLimit(cmd.Context()))
		}
		return o.run(cluster.WithRequestLimit(cmd.Context()))
	}
	return cmd
}

func (o *diffOptions) run(ctx context.Context) error {
	o.keepEncrypted = o.against != ""
	p, objects, err := o.objects(ctx)
	if err != nil {
		return err
	}
	var pairs []manifest.Pair
	var warnings diag.List
	if o.against != "" {
		pairs, err = o.withEnvironment(ctx, objects)
	} else {
		pairs, warnings, err = o.withCluster(ctx, p, objects)
	}
	if err != nil {
		return err
	}
	report := compare.OfApp(p, pairs)
	report.From = o.against
	report.Brief = o.brief
	err = cli.Print(o.app, o.format, report)
	o.app.Warn(warnings...)
	return cli.Verdict(err, len(report.Objects) == 0)
}

func (o *diffOptions) withEnvironment(ctx context.Context, objects []manifest.Object) ([]manifest.Pair, error) {
	other := *o.config
	other.Env = o.against
	other.quiet = true
	_, theirs, err := other.objects(ctx)
	return compare.Environments(theirs, objects), err
}

func (o *diffOptions) withCluster(
	ctx context.Context, p *project.Project, objects []manifest.Object,
) ([]manifest.Pair, diag.List, error) {
	client, err := o.connection.connect(p.Spec)
	if err != nil {
		return nil, nil, err
	}
	defer o.app.Progress("Asking the cluster")()
	plan, err := client.Plan(ctx, p, objects, o.plan)
	if err != nil {
		return nil, nil, err
	}
	return plan.Pairs(), plan.DiffWarnings(), nil
}
