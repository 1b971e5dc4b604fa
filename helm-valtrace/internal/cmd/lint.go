package cmd

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/review"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
)

type lintOptions struct {
	input
	lint.Question
	baseline lint.Baseline
	failOn   diag.Severity
	all      bool
}

func (p *plugin) lintCommand() *cobra.Command {
	o := &lintOptions{input: input{plugin: p, asCloned: true}}
	cmd := &cobra.Command{
		Use:   "lint [NAME] CHART",
		Short: "Find what Helm accepts without a word and you did not mean",
		Long: "Find what Helm accepts without a word and you did not mean.\n\n" +
			"A comment on a line, or alone above it, switches rules off for that line:\n  # valtrace:ignore list-replaced",
		Example: `  helm valtrace lint ./platform -f base.yaml -f prod.yaml
  helm valtrace lint ./platform -f prod.yaml --deny-source '*staging*' -o github
  helm valtrace lint ./platform -f prod.yaml --render --fail-on error
  helm valtrace lint --from . -o github`,
		Args: o.args(0, 1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.Validate(); err != nil {
				return err
			}
			if o.inRepository {
				return o.runOnApps(cmd)
			}
			return o.runOnChart(cmd.Context(), o.typed(args))
		},
	}
	flags := cmd.Flags()
	cli.FailOnFlag(cmd, &o.failOn)
	flags.StringSliceVar(&o.Disabled, "disable", nil, "switch off a `RULE`")
	flags.StringArrayVar(&o.DenySources, "deny-source", nil, "fail if a value wins from a file that matches this `GLOB`")
	flags.BoolVar(&o.Render, "render", false, "also render the chart, and report the values that decide nothing")
	flags.BoolVar(&o.all, "all", false, "list the redundant lines, which are otherwise counted")
	flags.StringVar(&o.baseline.Name, "baseline", "", "leave out the findings that this `FILE` holds")
	flags.BoolVar(&o.baseline.Write, "write-baseline", false, "record today's findings in the baseline")
	o.addRenderFlags(cmd)
	cli.OutputFlag[lint.Report](cmd, &o.format)
	cli.CompleteWords(cmd, "disable", lint.RuleNames())
	o.addInputFlags(cmd)
	return cmd
}

func (o *lintOptions) runOnChart(ctx context.Context, t target.Target) error {
	o.Partial = o.format != "text"
	s := o.newSession(o.options)
	answer := session.Ask(ctx, s, t, o.Ask)
	o.printLog(s)
	if answer.Err != nil {
		return answer.Err
	}
	found := answer.Report.Report()
	if len(found.Failures) > 0 && !o.Partial {
		o.Warn(found.WithoutFailures()...)
		return found.Failures
	}
	o.baseline.Workspace = s.Workspace
	return o.print(found, found.Failures)
}

func (o *lintOptions) runOnApps(cmd *cobra.Command) error {
	found, err := o.findApps(cmd.Context())
	if err == nil {
		err = found.masked(o.configure(cmd, found.repository))
	}
	if err == nil && found.Problems.Err() == nil {
		_, err = found.Some()
	}
	if err != nil {
		return o.printFailure(cmd.Context(), found.session, err)
	}
	whole, err := o.AskAll(cmd.Context(), found.session, found.Apps)
	o.printLog(found.session)
	if err != nil {
		return err
	}
	return o.print(whole, whole.Unchecked())
}

// configure takes the settings of .valtrace.yaml for which no flag was given.
func (o *lintOptions) configure(cmd *cobra.Command, repo *repository.Repository) error {
	settings := repo.Config.Lint
	o.Disabled = append(o.Disabled, settings.Disable...)
	o.DenySources = append(o.DenySources, settings.DenySources...)
	if !givenAny(cmd, "fail-on") && settings.FailOn != "" {
		o.failOn = diag.Severity(settings.FailOn)
	}
	if o.baseline.Name == "" {
		o.baseline.Workspace, o.baseline.Name = repo.Workspace.WithPrivate(), settings.Baseline
	} else {
		o.baseline.Workspace, o.baseline.Name = repo.Workspace.Unconfined(), repo.Workspace.Name(o.baseline.Name)
	}
	return repo.Config.CheckRules(review.RuleNames())
}

// printFailure gives CI its annotations when the repository cannot be read at all.
func (o *lintOptions) printFailure(ctx context.Context, s *session.Session, failure error) error {
	if o.format == "text" || ctx.Err() != nil {
		return failure
	}
	whole, err := o.AskAll(ctx, s, repository.Apps{Problems: diag.From(failure)})
	if err == nil {
		err = cli.Print(o.App, o.format, whole)
	}
	return cmp.Or(err, failure)
}

// print returns failure if the report has one that keeps the exit code of bad input. A failed render is a finding,
// unless --fail-on never would turn it into a success.
func (o *lintOptions) print(found lint.Report, failure error) error {
	found, err := o.baseline.Apply(found)
	found.All = o.all || o.failOn == diag.Info
	if err == nil {
		err = cli.Print(o.App, o.format, found)
	}
	stopsTheRun := func(f *diag.Finding) bool { return f.Rule != probe.RuleRender || o.failOn == diag.Never }
	if err == nil && slices.ContainsFunc(found.Failures, stopsTheRun) {
		return failure
	}
	return cli.Verdict(err, !found.Findings.Reaches(o.failOn))
}
