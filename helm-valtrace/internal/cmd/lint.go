package cmd

import (
	"context"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/helm-valtrace/internal/layer"
	"kustz-valtrace/helm-valtrace/internal/lint"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

const never diag.Severity = "never"

type lintOptions struct {
	*input
	format                cli.Format
	failOn                diag.Severity
	disabled, denySources []string
	render                bool
	rendering             *rendering
}

type lintReport struct {
	Helm     helmReport `json:"helm"`
	Findings diag.List  `json:"findings"`
}

func (p *plugin) lintCommand() *cobra.Command {
	var o lintOptions
	cmd := &cobra.Command{
		Use:   "lint [NAME] CHART",
		Short: "Find what Helm accepts without a word and you did not mean",
		Long: "Find what Helm accepts without a word and you did not mean.\n\n" +
			"A comment on a line, or alone above it, switches rules off for that line:\n  # valtrace:ignore list-replaced",
		Example: `  helm valtrace lint ./platform -f base.yaml -f prod.yaml
  helm valtrace lint ./platform -f prod.yaml --deny-source '*staging*' -o github
  helm valtrace lint ./platform -f prod.yaml --render --fail-on error`,
		Args: cli.Args(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, chart := nameAndChart(args)
			return o.run(cmd.Context(), name, chart)
		},
	}
	flags := cmd.Flags()
	cli.Choice(cmd, flags, &o.failOn, "fail-on", "", "the least severity that exits 1", diag.Warning, diag.Error, diag.Info, never)
	flags.StringSliceVar(&o.disabled, "disable", nil, "switch off a `RULE`")
	flags.StringArrayVar(&o.denySources, "deny-source", nil, "fail if a value wins from a file that matches this `GLOB`")
	flags.BoolVar(&o.render, "render", false, "also render the chart, and report the values that decide nothing")
	o.rendering = p.newRendering(cmd)
	cli.Output(cmd, &o.format, cli.Text, cli.JSON, cli.SARIF, cli.GitHub)
	_ = cmd.RegisterFlagCompletionFunc("disable", cobra.FixedCompletions(ruleNames(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	o.input = p.newInput(cmd)
	return cmd
}

func ruleNames() []string {
	var names []string
	for _, rule := range lint.Rules() {
		names = append(names, rule.Name)
	}
	return names
}

func (o *lintOptions) validate() error {
	var problems diag.List
	for _, name := range o.disabled {
		if !slices.Contains(ruleNames(), name) {
			finding := diag.Errorf(diag.Origin{}, "there is no rule %s", name).Fix("the rules are %v", ruleNames())
			if near, ok := diag.Nearest(name, ruleNames()); ok {
				finding.Fix("did you mean %s?", near)
			}
			problems.Add(finding)
		}
	}
	for _, glob := range o.denySources {
		if _, err := path.Match(glob, ""); err != nil {
			problems.Add(diag.Errorf(diag.Origin{}, "--deny-source %s is not a valid glob", glob).Fix("close the ["))
		}
	}
	return problems.Err()
}

func (o *lintOptions) run(ctx context.Context, name, reference string) error {
	if err := o.validate(); err != nil {
		return err
	}
	e, out := o.engine(ctx), o.Stdout()
	chart, user, err := o.open(e, reference)
	if err != nil {
		return err
	}
	findings, t := lint.Run(lint.Input{Chart: chart, User: user, Show: out.Value, DenySources: o.denySources,
		Reread: func(other engine.Engine) (*layer.Stack, error) { return o.reader().Read(other, o.layers) }})
	if o.render && t != nil {
		analysis := o.rendering.analysis(t, name)
		verdicts, err := o.rendering.judge(ctx, analysis, userKeys(t), values.Key.IsUser)
		if err == nil {
			_, err = analysis.Manifests()
		}
		if err != nil {
			o.Stderr().Findings(findings)
			return err
		}
		findings = lint.WithUnused(findings, verdicts)
	}
	findings = lint.Filter(findings, o.disabled, &o.Files).Sorted()
	switch o.format {
	case cli.JSON:
		render.JSON(out, lintReport{Helm: describe(e), Findings: out.MaskFindings(findings)})
	case cli.SARIF:
		out.SARIF("helm-valtrace", lint.Rules(), findings)
	case cli.GitHub:
		out.GitHub(findings)
	default:
		out.Lint(findings)
	}
	severities := []diag.Severity{diag.Error, diag.Warning, diag.Info}
	failing := severities[:slices.Index(severities, o.failOn)+1]
	if out.Err() == nil && slices.ContainsFunc(findings, func(f *diag.Finding) bool { return slices.Contains(failing, f.Severity) }) {
		return cli.ErrCheckFailed
	}
	return out.Err()
}
