package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/release"
	"kustz-valtrace/helm-valtrace/internal/trace"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

type diffOptions struct {
	*input
	format            cli.Format
	revision, to      int
	chartRef          string
	allNamespaces     bool
	selector          string
	keys, statusNames []string
}

// releaseReport names a revision.
type releaseReport struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Revision  int    `json:"revision"`
	Status    string `json:"status"`
	Chart     string `json:"chart"`
}

func describeRelease(r *release.Release) releaseReport {
	return releaseReport{Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, Status: r.Status, Chart: r.Chart.Label()}
}

func (r releaseReport) String() string {
	status := ""
	if r.Status != "deployed" {
		status = " (" + r.Status + ")"
	}
	return fmt.Sprintf("revision %d%s, chart %s", r.Revision, status, r.Chart)
}

type diffReport struct {
	Helm     helmReport      `json:"helm"`
	Release  releaseReport   `json:"release"`
	User     map[string]any  `json:"user"`
	All      map[string]any  `json:"all"`
	Rendered map[string]any  `json:"rendered"`
	Keys     []release.Key   `json:"keys"`
	Drift    []release.Drift `json:"drift,omitzero"`
	Notes    []string        `json:"notes"`
	Masked   []string        `json:"masked"`

	defaults map[string]any
	counts   string
}

func (p *plugin) diffCommand() *cobra.Command {
	var o diffOptions
	cmd := &cobra.Command{
		Use:   "diff (RELEASE | -A)",
		Short: "Lay a release's helm get values beside its --all",
		Long: "Lay a release's helm get values beside its --all.\n\n" +
			"Each key is overridden (~), redundant (=), added (+), deleted (-) or a default.\n" +
			"With --chart and values flags, it names each value's file and line, and exits 1\nif the release has drifted from them.",
		Example: `  helm valtrace diff plat -n prod
  helm valtrace diff plat --revision 3 --to 5
  helm valtrace diff plat --chart ./platform -f base.yaml -f prod.yaml
  helm valtrace diff -A --key image.tag`,
		Args:              cli.Args(0, 1),
		ValidArgsFunction: p.completeRelease,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.validate(cmd, args); err != nil {
				return err
			}
			if o.allNamespaces {
				return o.runAll(cmd.Context())
			}
			return o.run(cmd.Context(), args[0])
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&o.revision, "revision", 0, "the revision to read (default: the latest)")
	flags.IntVar(&o.to, "to", 0, "compare --revision with this revision")
	flags.StringVar(&o.chartRef, "chart", "", "the `CHART` that the values flags belong to")
	flags.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "sum up every release in the cluster")
	flags.StringVarP(&o.selector, "selector", "l", "", "with -A, only the releases with these labels")
	addKeyFlag(cmd, &o.keys)
	flags.StringSliceVar(&o.statusNames, "status", nil, "only the keys that are overridden, redundant, added, deleted or default")
	cli.Output(cmd, &o.format, cli.Table, cli.Diff, cli.JSON)
	o.input = p.newInput(cmd)
	return cmd
}

func (o *diffOptions) validate(cmd *cobra.Command, args []string) error {
	given := func(names ...string) bool { return slices.ContainsFunc(names, cmd.Flags().Changed) }
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{o.allNamespaces == (len(args) == 1), "name one release, or give -A for all of them"},
		{o.allNamespaces && (given("revision", "to", "chart") || o.format == cli.Diff), "-A does not go with --revision, --to, --chart or -o diff"},
		{!o.allNamespaces && given("selector"), "--selector needs -A"},
		{given("to") && (!given("revision") || given("chart", "status")), "--to needs --revision, and does not go with --chart or --status"},
		{o.chartRef == "" && given("values", "set", "set-string", "set-json", "set-file", "set-literal"), "values flags need --chart"},
		{slices.ContainsFunc(o.statusNames, func(name string) bool { return !slices.Contains(release.Statuses(), release.Status(name)) }),
			"--status takes overridden, redundant, added, deleted or default"},
	} {
		if rule.broken {
			return diag.Errorf(diag.Origin{}, "%s", rule.message).Fix("see %s --help", cmd.CommandPath())
		}
	}
	return nil
}

// history connects, and finds a release.
func (p *plugin) history(ctx context.Context, name string) (*release.History, error) {
	store, err := release.Open(p.settings, p.engine(ctx), &p.Secrets)
	if err != nil {
		return nil, err
	}
	defer p.Stderr().Progress("Reading release " + name + " in context " + store.Context)()
	return store.History(ctx, name)
}

func (o *diffOptions) narrow(keys []release.Key) []release.Key {
	glob := values.NewGlob(o.keys...)
	return slices.DeleteFunc(keys, func(key release.Key) bool {
		return !glob.Match(key.Path) || !o.wants(key.Status)
	})
}

func (o *diffOptions) wants(status release.Status) bool {
	return len(o.statusNames) == 0 || slices.Contains(o.statusNames, string(status))
}

func (o *diffOptions) run(ctx context.Context, name string) error {
	var t *trace.Trace
	var traceErr error
	if o.chartRef != "" {
		if t, traceErr = o.trace(ctx, o.chartRef); shiftsArguments(traceErr) {
			return traceErr
		}
	}
	history, err := o.history(ctx, name)
	if err != nil {
		return err
	}
	r, err := history.Get(ctx, o.revision)
	if err != nil {
		return err
	}
	if o.to != 0 {
		return o.runRevisions(ctx, history, r)
	}
	defaults, err := history.Defaults(ctx, r)
	if err = cmp.Or(err, traceErr); err != nil {
		return err
	}
	if t != nil && t.Chart.Label() != r.Chart.Label() {
		o.Stderr().Findings(diag.List{diag.Warnf(t.Chart.Origin("Chart.yaml"), "this chart is %s, and the release runs %s", t.Chart.Label(), r.Chart.Label()).
			Fix("give the release's chart, or its defaults may show as drift")})
	}
	report, out := o.report(r, defaults, t), o.Stdout()
	report.Helm = describe(o.engine(ctx))
	switch o.format {
	case cli.JSON:
		render.JSON(out, report.masked(out.Redaction()))
	case cli.Diff:
		glob := values.NewGlob(o.keys...)
		out.UnifiedDiff("helm get values "+name, "helm get values "+name+" --all", glob.Select(r.User), glob.Select(r.All))
	default:
		report.print(out)
	}
	if out.Err() == nil && len(report.Drift) > 0 {
		return cli.ErrCheckFailed
	}
	return out.Err()
}

func (o *diffOptions) report(r *release.Release, defaults release.Defaults, t *trace.Trace) diffReport {
	report := diffReport{Release: describeRelease(r), User: r.User, All: r.All, Notes: []string{}, defaults: defaults.Values}
	if t == nil {
		report.Rendered, report.Notes = r.Rendered(), append(report.Notes, r.Limits()...)
	} else {
		glob := values.NewGlob(o.keys...)
		report.Rendered = r.RenderedWith(t)
		report.Drift = slices.DeleteFunc(r.Drift(t), func(drift release.Drift) bool { return !glob.Match(drift.Path) })
	}
	if report.Keys = o.narrow(r.Keys(defaults, report.Rendered)); t != nil {
		r.Place(report.Keys, t)
	}
	report.counts = o.countStatuses(report.Keys)
	if slices.ContainsFunc(report.Keys, func(key release.Key) bool { return key.Rendered != nil }) {
		report.Notes = append(report.Notes, "helm get values --all does not hand globals down: subcharts were rendered with other values than it shows.")
	}
	if len(defaults.Posing) > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("After --reuse-values, the release stores %s as chart defaults. The defaults here are the true ones, from revision %d (chart %s).",
			render.Count(len(defaults.Posing), "old override"), defaults.From.Revision, defaults.From.Chart.Label()))
	}
	if defaults.Doubtful {
		report.Notes = append(report.Notes, "Most of your values equal their stored defaults, as after --reuse-values. The revisions that could tell are gone.")
	}
	return report
}

func (r diffReport) masked(mask *render.Redaction) diffReport {
	r.User, r.All, r.Rendered, r.Keys = mask.Tree(r.User), mask.Tree(r.All), mask.Tree(r.Rendered), maskKeys(mask, r.Keys)
	for i, drift := range r.Drift {
		r.Drift[i].Deployed, r.Drift[i].Files = mask.Value(drift.Path, drift.Deployed), mask.Value(drift.Path, drift.Files)
	}
	r.Masked = mask.Masked()
	return r
}

func maskKeys(mask *render.Redaction, keys []release.Key) []release.Key {
	for i, key := range keys {
		keys[i].Value, keys[i].Default = mask.Value(key.Path, key.Value), mask.Value(key.Path, key.Default)
		if key.Rendered != nil {
			keys[i].Rendered = new(mask.Value(key.Path, *key.Rendered))
		}
	}
	return keys
}

// countStatuses spells "5 overridden, 0 redundant, …", for the statuses that were asked for.
func (o *diffOptions) countStatuses(keys []release.Key) string {
	var parts []string
	for _, status := range release.Statuses() {
		if o.wants(status) {
			parts = append(parts, fmt.Sprintf("%d %s", countStatus(keys, status), status))
		}
	}
	return strings.Replace(strings.Join(parts, ", "), "default", "left at their defaults", 1)
}

func countStatus(keys []release.Key, status release.Status) int {
	n := 0
	for _, key := range keys {
		if key.Status == status {
			n++
		}
	}
	return n
}
