package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/plan"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
)

type planOptions struct {
	input
	plan.Question
	exitCode bool
	failOn   diag.Severity
}

func (p *plugin) planCommand() *cobra.Command {
	o := &planOptions{input: input{plugin: p, onlyReleases: true}}
	cmd := &cobra.Command{
		Use:   "plan RELEASE CHART",
		Short: "Predict what helm upgrade will do to a release's values and objects",
		Long: "Predict what helm upgrade will do to a release's values and objects.\n\n" +
			"It takes the flags of helm upgrade, renders the chart for the cluster, and shows\n" +
			"each changed field with its cause. The dangers come first. It changes nothing.\n" +
			"It exits 1 for a danger, or for a risk that is not accepted.",
		Example: `  helm valtrace plan plat ./platform --set image.tag=ci-43
  helm valtrace plan plat ./platform --reuse-values --live
  helm valtrace plan plat ./platform -f prod.yaml --install --accept-risk rbac-widened
  helm valtrace plan plat ./platform -f prod.yaml --accept tolerations`,
		Args:              o.args(0, 2, 2),
		ValidArgsFunction: byPosition(p.completeRelease, completeChart),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.validate(cmd); err != nil {
				return err
			}
			printed, err := askOne(cmd.Context(), &o.input, args, o.Ask)
			fails := o.exitCode && printed.ChangesAnything || printed.Reaches(o.failOn)
			return cli.Verdict(cmp.Or(err, unread(printed.Live)), !fails)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.Install, "install", "i", false, "plan an install if the release does not exist")
	flags.BoolVar(&o.Reset, "reset-values", false, "drop the release's values")
	flags.BoolVar(&o.Reuse, "reuse-values", false, "keep the release's values, and its chart's defaults too")
	flags.BoolVar(&o.ResetThenReuse, "reset-then-reuse-values", false,
		"keep the release's values, over the new chart's defaults")
	flags.BoolVar(&o.SkipSchema, "skip-schema-validation", false, "do not check the values against the chart's schemas")
	flags.BoolVar(&o.ForceConflicts, "force-conflicts", false, "Helm 4 will take fields over from their other managers")
	addLiveFlags(cmd, &o.Live)
	flags.StringArrayVar(&o.Accept.Keys, "accept", nil, "accept the loss of the overrides that match this `GLOB`")
	cli.AcceptRiskFlag(cmd, &o.Accept.Rules, plan.AcceptableRules())
	flags.BoolVar(&o.All, "all", false, "list the fields and the defaults that are otherwise counted")
	flags.BoolVar(&o.exitCode, "exit-code", false, "exit 1 if any value or object would change")
	cli.FailOnFlag(cmd, &o.failOn)
	cli.OutputFlag[plan.Report](cmd, &o.format)
	o.addInputFlags(cmd)
	return cmd
}

func (o *planOptions) validate(cmd *cobra.Command) error {
	rules := plan.AcceptableRules()
	if slices.ContainsFunc(o.Accept.Rules, func(rule string) bool { return !slices.Contains(rules, rule) }) {
		return misuse(cmd, "--accept-risk takes "+strings.Join(rules, ", "))
	}
	return validateLive(cmd, o.Live)
}
