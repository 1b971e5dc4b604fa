package cmd

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/compare"
	"kustz-valtrace/helm-valtrace/internal/feature/review"
	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/workspace"
)

type reviewOptions struct {
	input
	review.Question
	base          change.Base
	environments  []string
	failOn        diag.Severity
	all, exitCode bool
}

func (p *plugin) reviewCommand() *cobra.Command {
	o := &reviewOptions{input: input{plugin: p}}
	cmd := &cobra.Command{
		Use:   "review [NAME] CHART",
		Short: "Show what a change or a chart upgrade does to the manifests, and why",
		Long: "Show what a change or a chart upgrade does to the manifests, and why.\n\n" +
			"It compares the work tree with the commit at which HEAD branched off from --base, or one chart with\n" +
			"another. It needs no cluster.",
		Example: `  helm valtrace review --from .
  helm valtrace review ./chart --base main -f base.yaml --env dev=dev.yaml --env prod=prod.yaml
  helm valtrace review argo/argo-cd --version 9.0.0 --base-version 5.51.0 -f values.yaml
  helm valtrace review ./new --base-chart ./old -f values.yaml -o html > review.html`,
		Args: cobra.MatchAll(o.args(0, 1, 2), o.checkBase),
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.base.Ref, "base", "", "compare with where HEAD branched off from this git `REF` "+
		"(default: the remote's default branch)")
	flags.StringVar(&o.base.Chart, "base-chart", "", "compare with this `CHART`")
	flags.StringVar(&o.base.Version, "base-version", "", "compare with this `VERSION` of the chart")
	addEnvFlag(cmd, &o.environments)
	flags.BoolVar(&o.all, "all", false, "list each app by itself, and all that is only counted")
	flags.BoolVar(&o.exitCode, "exit-code", false, "exit 1 if an object changes")
	cli.FailOnFlag(cmd, &o.failOn)
	cli.AcceptRiskFlag(cmd, &o.Accept, review.AcceptableRuleNames())
	flags.StringSliceVar(&o.Disabled, "disable", nil, "switch off a `RULE`")
	o.addRenderFlags(cmd)
	cli.OutputFlag[review.Report](cmd, &o.format)
	cli.CompleteWords(cmd, "disable", review.RuleNames())
	o.addInputFlags(cmd)
	return cmd
}

func (o *reviewOptions) checkBase(cmd *cobra.Command, args []string) error {
	needsBase := o.base.Name() == "" && (!o.inRepository || o.options.Fetch.Version == "")
	// An empty --base is a variable that CI has not set, and the default branch may be the wrong base there.
	if needsBase && !givenAny(cmd, "base") {
		o.base.Ref = workspace.DefaultBranch(cmd.Context(), o.repository.Dir(cmd.Context()))
	}
	switch {
	case needsBase && o.base.Ref == "":
		return diag.Errorf(diag.Origin{}, "review needs something to compare with").
			Fix("add --base main, or --base HEAD for your uncommitted edits, or --base-chart or --base-version")
	case o.base.Chart != "" && o.inRepository:
		return misuse(cmd, "--base-chart needs a chart to compare with, and no --from")
	case o.base.Version != "" && o.base.Chart == "" && !o.inRepository && change.IsOnDisk(o.typed(args).Chart):
		return misuse(cmd, "a chart on disk has only one version, so name the other chart with --base-chart")
	}
	return o.Validate()
}

func (o *reviewOptions) run(cmd *cobra.Command, args []string) error {
	c, err := o.open(cmd, args)
	if err != nil {
		return err
	}
	o.LinkFrom(c.After.Workspace.Dir)
	whole, failures, err := o.AskAll(cmd.Context(), c)
	c.Close() // before anything is printed, which a closed pipe would end
	o.printLog(c.After)
	if err != nil {
		return err
	}
	if len(failures) > 0 && !o.inRepository && o.format == "text" {
		return failures.Sorted()
	}
	whole.All, whole.Plugin = o.all, "helm valtrace"
	if report.HasLinks(string(o.format)) {
		whole.Link(cmd.Context(), c.After.Workspace, o.base.Ref)
	}
	whole.Accept(o.Accept)
	found := review.Report{Report: whole}
	if err := cli.Print(o.App, o.format, found); err != nil {
		return err
	}
	if len(failures) > 0 || o.failOn == diag.Never && found.HasBrokenApp() {
		return diag.Errorf(diag.Origin{}, "the change could not be reviewed in full").Fix("see the errors in the report")
	}
	return cli.Verdict(nil, !found.Reaches(o.failOn) && (!o.exitCode || !found.MayChangeObjects()))
}

func (o *reviewOptions) open(cmd *cobra.Command, args []string) (*change.Change, error) {
	if !o.inRepository {
		return o.openTyped(cmd.Context(), args)
	}
	ctx, run := cmd.Context(), o.newSession(o.options)
	repo := change.Repository{Options: run.Options, Flags: o.values}
	var err error
	if repo.Repository, err = repository.Open(ctx, o.repository, run); err == nil {
		err = repo.Config.CheckRules(review.RuleNames())
	}
	if err != nil {
		return nil, run.Masked(nil, err)
	}
	c, err := change.OfRepository(ctx, o.base, run, repo)
	// By now the settings are those that the base allows.
	settings := repo.Config.Lint
	o.Baseline = settings.Baseline
	o.AllowUnchecked = repo.Config.AllowUnchecked
	o.Disabled, o.DenySources = slices.Concat(o.Disabled, settings.Disable), settings.DenySources
	if !givenAny(cmd, "fail-on") && settings.FailOn != "" {
		o.failOn = diag.Severity(settings.FailOn)
	}
	return c, err
}

// openTyped takes each --env as an app, or else the one release of the arguments.
func (o *reviewOptions) openTyped(ctx context.Context, args []string) (*change.Change, error) {
	typed := o.typed(args)
	environments, err := compare.Environments(o.environments, typed, o.values)
	if err != nil {
		return nil, err
	}
	var targets []target.Target
	for _, environment := range environments {
		environment.Target.ID = environment.Name
		targets = append(targets, environment.Target)
	}
	if len(targets) == 0 {
		typed.ID = cmp.Or(typed.Name, nameOf(typed.Chart))
		targets = append(targets, typed)
	}
	return change.OfTargets(ctx, o.base, o.newSession(o.options), targets)
}

func nameOf(chart target.Chart) string {
	reference, _, _ := strings.Cut(layer.Redact(chart.Reference), "?")
	if absolute, err := filepath.Abs(reference); err == nil {
		reference = absolute // so that . has a name
	}
	return strings.TrimSuffix(filepath.Base(reference), ".tgz")
}
