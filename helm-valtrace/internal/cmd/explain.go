package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/explain"
	"kustz-valtrace/helm-valtrace/internal/impact"
	"kustz-valtrace/helm-valtrace/internal/trace"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

// fewDefaults is the size of a subtree up to which defaults are probed as thoroughly as the user's keys.
const fewDefaults = 20

type explainOptions struct {
	*input
	rendering *rendering
	format    cli.Format
	noRender  bool
}

type explainReport struct {
	Helm   helmReport     `json:"helm"`
	Key    string         `json:"key"`
	Merged []diag.Origin  `json:"merged"`
	Keys   []explainedKey `json:"keys"`
	Notes  []string       `json:"notes"`
	Masked []string       `json:"masked"`
}

type explainedKey struct {
	explain.Story
	Affects []impact.Effect `json:"affects"`
	// Effect is left out where nothing was rendered, or too little to call the key unused.
	Effect impact.Status `json:"effect,omitempty"`
}

func (p *plugin) explainCommand() *cobra.Command {
	var o explainOptions
	cmd := &cobra.Command{
		Use:   "explain KEY [NAME] CHART",
		Short: "Tell the whole story of one key or subtree",
		Long: "Tell the whole story of one key or subtree.\n\n" +
			"It shows each layer's value from the weakest to the strongest, the charts that\nsee it, its comment and its schema, and the fields that it decides.",
		Example: `  helm valtrace explain image.tag ./platform -f base.yaml -f prod.yaml
  helm valtrace explain cache ./platform -f prod.yaml --no-render`,
		Args: cli.Args(2, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, chart := nameAndChart(args[1:])
			return o.run(cmd.Context(), args[0], name, chart)
		},
	}
	cmd.Flags().BoolVar(&o.noRender, "no-render", false, "do not look for the fields that the keys decide")
	o.rendering = p.newRendering(cmd)
	cli.Output(cmd, &o.format, cli.Text, cli.JSON)
	o.input = p.newInput(cmd)
	cmd.ValidArgsFunction = o.completeKeyAndChart
	return cmd
}

func (o *explainOptions) run(ctx context.Context, key, name, chart string) error {
	t, err := o.trace(ctx, chart)
	if err != nil {
		return err
	}
	subject, err := explain.Find(t, key)
	if err != nil {
		return err
	}
	report := explainReport{Helm: describe(t.Chart.Engine), Key: subject.Path.String(), Merged: subject.Merged, Notes: subject.Notes}
	for _, story := range subject.Stories() {
		report.Keys = append(report.Keys, explainedKey{Story: story, Affects: []impact.Effect{}})
	}
	if err := o.addEffects(ctx, t, name, subject.Keys, &report); err != nil {
		return err
	}
	out := o.Stdout()
	for i := range report.Keys {
		report.Keys[i].addMaskedText(out)
	}
	if o.format == cli.JSON {
		render.JSON(out, report.masked(out.Redaction()))
	} else {
		report.print(out)
	}
	return out.Err()
}

// addEffects does not fail on a chart that does not render: that is when the rest of the story is needed.
func (o *explainOptions) addEffects(ctx context.Context, t *trace.Trace, name string, keys []values.Key, report *explainReport) error {
	if o.noRender {
		return nil
	}
	thorough := func(key values.Key) bool { return key.IsUser() || len(keys) <= fewDefaults }
	verdicts, err := o.rendering.judge(ctx, o.rendering.analysis(t, name), keys, thorough)
	if err != nil {
		report.Notes = append(report.Notes, o.Secrets.Text(fmt.Sprintf("What it affects is not known: %v", err)))
		return ctx.Err()
	}
	for i, verdict := range verdicts {
		if report.Keys[i].Affects = verdict.Effects; thorough(verdict.Key) || !verdict.Status.Unused() {
			report.Keys[i].Effect = verdict.Status
		}
	}
	return nil
}

// addMaskedText adds the source lines, and masks all the text that is not a value.
func (k *explainedKey) addMaskedText(out *render.Printer) {
	for i, step := range k.Steps {
		k.Steps[i].Text = out.SourceLine(step.Origin)
	}
	for i, line := range k.Comment {
		masked, _ := out.Secrets.Value(nil, line)
		k.Comment[i] = fmt.Sprint(masked)
	}
	for i, constraint := range k.Schema {
		k.Schema[i].Text = out.Secrets.Known(constraint.Text)
	}
	for i, effect := range k.Affects {
		k.Affects[i] = maskEffect(out.Secrets, effect)
	}
}

func (r explainReport) masked(mask *render.Redaction) explainReport {
	for i := range r.Keys {
		key := &r.Keys[i].Story
		key.Key = mask.Keys([]values.Key{key.Key})[0]
		for j, step := range key.Steps {
			key.Steps[j].Value = mask.Value(values.ParsePath(step.Key), step.Value)
		}
		// An item may be secret because of the one before it.
		if items, _ := key.Value.([]any); len(items) == len(key.Items) {
			for j := range items {
				key.Items[j].Value = items[j]
			}
		}
	}
	r.Masked = mask.Masked()
	return r
}
