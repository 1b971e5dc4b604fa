package cmd

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/impact"
	"kustz-valtrace/helm-valtrace/internal/schema"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

type blameOptions struct {
	*input
	rendering          *rendering
	format             cli.Format
	all                bool
	objects, templates []string
}

type blameReport struct {
	Helm         helmReport    `json:"helm"`
	Fields       []blamedField `json:"fields"`
	Unused       []blamedKey   `json:"unused"`
	Undetermined []blamedKey   `json:"undetermined"`
}

type blamedField struct {
	impact.Effect
	Keys []blamedKey `json:"keys"`
}

type blamedKey struct {
	Key    string        `json:"key"`
	Origin diag.Origin   `json:"origin"`
	Reason impact.Status `json:"reason,omitempty"`
}

func (p *plugin) blameCommand() *cobra.Command {
	var o blameOptions
	cmd := &cobra.Command{
		Use:   "blame [NAME] CHART",
		Short: "Print the manifests, and mark each field with the value that decides it",
		Long: "Print the manifests, and mark each field with the value that decides it.\n\n" +
			"It changes your values one by one, renders, and compares. Those that decide\nnothing are listed at the end. Nothing contacts a cluster.",
		Example: `  helm valtrace blame ./platform -f base.yaml -f prod.yaml
  helm valtrace blame plat ./platform -f prod.yaml --all --object Deployment/plat-platform
  helm valtrace blame ./platform -f prod.yaml -s templates/deployment.yaml`,
		Args: cli.Args(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, chart := nameAndChart(args)
			return o.run(cmd.Context(), name, chart)
		},
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "mark what the chart's defaults decide too")
	cmd.Flags().StringArrayVar(&o.objects, "object", nil, "only this `KIND/NAME`, which may be a glob or a kind alone")
	cmd.Flags().StringArrayVarP(&o.templates, "show-only", "s", nil, "only what this `TEMPLATE` renders")
	o.rendering = p.newRendering(cmd)
	cli.Output(cmd, &o.format, cli.YAML, cli.JSON)
	o.input = p.newInput(cmd)
	return cmd
}

func (o *blameOptions) run(ctx context.Context, name, chart string) error {
	t, err := o.trace(ctx, chart)
	if err != nil {
		return err
	}
	analysis := o.rendering.analysis(t, name)
	manifests, err := analysis.Manifests()
	if err != nil {
		return err
	}
	if err := o.checkFilters(manifests); err != nil {
		return err
	}
	keys := userKeys(t)
	if o.all {
		keys = append(keys, defaultKeys(t)...)
	}
	isUser := func(key values.Key) bool { return key.Origin.IsUser() }
	verdicts, err := o.rendering.judge(ctx, analysis, keys, isUser)
	if err != nil {
		return err
	}
	out := o.Stdout()
	if violations := new(schema.Set).Check(t, out.Value); len(violations) > 0 {
		o.Stderr().Findings(diag.List{diag.Warnf(diag.Origin{}, "helm template refuses these values: %v", violations[0]).Fix("lint lists all that breaks the schema")})
	}
	marks := slices.DeleteFunc(impact.Blame(manifests, verdicts), func(mark impact.Mark) bool { return !o.shows(mark.Object, mark.In) })
	report := newBlameReport(&o.Secrets, marks, slices.DeleteFunc(verdicts, func(v impact.Verdict) bool { return !isUser(v.Key) }))
	if report.Helm = describe(t.Chart.Engine); o.format == cli.JSON {
		render.JSON(out, report)
		return out.Err()
	}
	for _, one := range manifests {
		if o.shows(one.Object(), one) {
			printBlamed(out, one, marks)
		}
	}
	printBlameSummary(out, marks, report)
	return out.Err()
}

func matchesObject(pattern, object string) bool {
	if !strings.Contains(pattern, "/") {
		pattern += "/*"
	}
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(object)) // a bad pattern matches nothing, which is reported
	return matched
}

// matchesTemplate leaves out the chart's name, as helm template does.
func matchesTemplate(pattern string, in *impact.Manifest) bool {
	if in == nil {
		return false
	}
	_, name, _ := strings.Cut(in.File, "/")
	matched, _ := path.Match(filepath.ToSlash(pattern), name)
	return matched
}

func (o *blameOptions) shows(object string, in *impact.Manifest) bool {
	return (len(o.objects) == 0 || slices.ContainsFunc(o.objects, func(p string) bool { return matchesObject(p, object) })) &&
		(len(o.templates) == 0 || slices.ContainsFunc(o.templates, func(p string) bool { return matchesTemplate(p, in) }))
}

func (o *blameOptions) checkFilters(manifests []*impact.Manifest) error {
	var problems diag.List
	check := func(flag, pattern string, matches func(*impact.Manifest) bool, name func(*impact.Manifest) string) {
		if slices.ContainsFunc(manifests, matches) {
			return
		}
		var names []string
		for _, one := range manifests {
			names = append(names, name(one))
		}
		hint := fmt.Sprintf("leave out %s to see all that is rendered", flag)
		if near, ok := diag.Nearest(pattern, names); ok {
			hint = "did you mean " + near + "?"
		}
		problems.Add(diag.Errorf(diag.Origin{}, "%s %s matches nothing in this render", flag, pattern).Fix("%s", hint))
	}
	for _, pattern := range o.objects {
		check("--object", pattern, func(m *impact.Manifest) bool { return matchesObject(pattern, m.Object()) }, (*impact.Manifest).Object)
	}
	for _, pattern := range o.templates {
		check("--show-only", pattern, func(m *impact.Manifest) bool { return matchesTemplate(pattern, m) },
			func(m *impact.Manifest) string { return m.File[strings.IndexByte(m.File, '/')+1:] })
	}
	return problems.Err()
}
