package cmd

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/diff"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/workers"
)

type diffOptions struct {
	input
	diff.Question
	to            int
	chart         string
	allNamespaces bool
	selector      string
}

func (p *plugin) diffCommand() *cobra.Command {
	o := &diffOptions{input: input{plugin: p, onlyReleases: true}}
	cmd := &cobra.Command{
		Use:   "diff (RELEASE | -A)",
		Short: "Lay a release's helm get values beside its --all",
		Long: "Lay a release's helm get values beside its --all.\n\n" +
			"Each key is overridden (~), redundant (=), added (+), deleted (-) or a default.\n" +
			"With --chart and values flags, it names each value's file and line, and exits 1\n" +
			"if the release has drifted from them. With --live, it also exits 1 if an object\n" +
			"was changed by hand.",
		Example: `  helm valtrace diff plat -n prod
  helm valtrace diff plat --revision 3 --to 5
  helm valtrace diff plat --chart ./platform -f base.yaml -f prod.yaml
  helm valtrace diff plat --live
  helm valtrace diff -A --key image.tag`,
		Args:              o.args(0, 0, 1),
		ValidArgsFunction: byPosition(p.completeRelease, cobra.NoFileCompletions),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.validate(cmd, args); err != nil {
				return err
			}
			if o.allNamespaces {
				return o.runOnAll(cmd.Context())
			}
			return o.run(cmd.Context(), append(args, o.chart))
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&o.Revision, "revision", 0, "the revision to read (default: the latest)")
	flags.IntVar(&o.to, "to", 0, "compare --revision with this revision")
	flags.StringVar(&o.chart, "chart", "", "the `CHART` that the values flags belong to")
	flags.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "sum up every release in the cluster")
	flags.StringVarP(&o.selector, "selector", "l", "", "with -A, only the releases with these labels")
	flags.BoolVar(&o.All, "all", false, "on a terminal, list the keys that are left at their defaults too")
	addLiveFlags(cmd, &o.Live)
	addKeyFlag(cmd, &o.Keys)
	flags.StringSliceVar(&o.Statuses, "status", nil,
		"only the keys that are overridden, redundant, added, deleted or default")
	cli.OutputFlag[diff.Report](cmd, &o.format)
	o.addInputFlags(cmd)
	return cmd
}

func (o *diffOptions) validate(cmd *cobra.Command, args []string) error {
	given := func(flags ...string) bool { return givenAny(cmd, flags...) }
	isUnknown := func(name string) bool { return !slices.Contains(release.Statuses(), release.Status(name)) }
	switch {
	case o.inRepository && given("all-namespaces", "chart"):
		return misuse(cmd, "--from does not go with -A or --chart")
	case !o.inRepository && o.allNamespaces == (len(args) == 1):
		return misuse(cmd, "name one release, or give -A for all of them")
	case o.allNamespaces && (given("revision", "to", "chart") || o.format == "diff"):
		return misuse(cmd, "-A does not go with --revision, --to, --chart or -o diff")
	case o.Live.Read && (given("all-namespaces", "revision") || o.format == "diff"):
		return misuse(cmd, "--live does not go with -A, --revision or -o diff")
	case !o.allNamespaces && given("selector"):
		return misuse(cmd, "--selector needs -A")
	case given("to") && (!given("revision") || given("chart", "status")):
		return misuse(cmd, "--to needs --revision, and does not go with --chart or --status")
	case o.chart == "" && !o.inRepository && len(o.values.Layers()) > 0:
		return misuse(cmd, "values flags need --chart")
	case slices.ContainsFunc(o.Statuses, isUnknown):
		return misuse(cmd, "--status takes overridden, redundant, added, deleted or default")
	}
	return validateLive(cmd, o.Live)
}

// run takes the release and the chart, which may be "".
func (o *diffOptions) run(ctx context.Context, args []string) error {
	o.Unified = o.format == "diff"
	if o.to != 0 {
		q := diff.RevisionsQuestion{From: o.Revision, To: o.to, Keys: o.Keys, Unified: o.Unified}
		_, err := askOne(ctx, &o.input, args, q.Ask)
		return err
	}
	printed, err := askOne(ctx, &o.input, args, o.Ask)
	isUntouched := printed.Live == nil || printed.Live.ByHand() == 0
	return cli.Verdict(cmp.Or(err, unread(printed.Live)), len(printed.Drift) == 0 && isUntouched)
}

func (o *diffOptions) runOnAll(ctx context.Context) error {
	q := diff.FleetQuestion{KeyFilter: o.KeyFilter, Selector: o.selector, WithKeys: o.format == "json"}
	s := o.newSession(o.options)
	fleet, warnings, err := q.AskAll(workers.WithLimit(ctx, workers.NetworkLimit()), s)
	o.printLog(s)
	if err != nil {
		return err
	}
	defer o.Warn(warnings...)
	return cli.Print(o.App, o.format, fleet)
}
