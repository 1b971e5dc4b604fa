package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/compare"
	"kustz-valtrace/helm-valtrace/internal/trace"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

type compareOptions struct {
	*input
	format     cli.Format
	envs, keys []string
}

type compareReport struct {
	Helm         helmReport    `json:"helm"`
	Environments []string      `json:"environments"`
	Keys         []compare.Key `json:"keys"`
	// Leaked are the same everywhere, because one environment is laid over another's file.
	Leaked []compare.Key `json:"leaked"`
	Masked []string      `json:"masked"`
}

func (p *plugin) compareCommand() *cobra.Command {
	var o compareOptions
	cmd := &cobra.Command{
		Use:   "compare CHART --env NAME=FILE[,FILE] --env ...",
		Short: "Show the keys in which environments differ",
		Long: "Show the keys in which environments differ.\n\n" +
			"A ! marks a key that one environment sets while another inherits it.",
		Example: `  helm valtrace compare ./platform -f base.yaml --env staging=staging.yaml --env prod=prod.yaml
  helm valtrace compare ./platform --env defaults= --env prod=base.yaml,prod.yaml`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	addEnvFlag(cmd, &o.envs)
	addKeyFlag(cmd, &o.keys)
	cli.Output(cmd, &o.format, cli.Table, cli.JSON)
	o.input = p.newInput(cmd)
	return cmd
}

func (o *compareOptions) traceAll(ctx context.Context, reference string) ([]compare.Environment, error) {
	environments, err := o.environments(o.envs)
	if err != nil {
		return nil, err
	}
	if len(environments) < 2 {
		return nil, diag.Errorf(diag.Origin{}, "compare needs two environments or more").Fix("give --env NAME=FILE for each")
	}
	chart, _, err := o.load(ctx, reference)
	if err != nil {
		return nil, err
	}
	traced := make([]compare.Environment, len(environments))
	var problems diag.List
	for i, environment := range environments {
		traced[i] = compare.Environment{Name: environment.name, Files: environment.files}
		user, err := o.reader().Read(chart.Engine, environment.layers)
		if err == nil {
			traced[i].Trace, err = trace.Run(chart, user)
		}
		problems.Add(err)
	}
	return traced, problems.Err()
}

func (o *compareOptions) run(ctx context.Context, reference string) error {
	environments, err := o.traceAll(ctx, reference)
	if err != nil {
		return err
	}
	report, out, glob := compareReport{Helm: describe(environments[0].Trace.Chart.Engine)}, o.Stdout(), values.NewGlob(o.keys...)
	for _, environment := range environments {
		report.Environments = append(report.Environments, environment.Name)
	}
	other := func(key compare.Key) bool { return !glob.Match(key.Path) }
	report.Keys, report.Leaked = compare.Keys(environments)
	report.Keys, report.Leaked = slices.DeleteFunc(report.Keys, other), slices.DeleteFunc(report.Leaked, other)
	if o.format != cli.JSON {
		report.print(out)
		return out.Err()
	}
	mask := out.Redaction()
	for _, key := range slices.Concat(report.Keys, report.Leaked) {
		for name, value := range key.Values {
			value.Value = mask.Value(key.Path, value.Value)
			key.Values[name] = value
		}
	}
	report.Masked = mask.Masked()
	render.JSON(out, report)
	return out.Err()
}

func (r compareReport) print(out *render.Printer) {
	shown := slices.DeleteFunc(slices.Clone(r.Keys), func(key compare.Key) bool { return key.Switched })
	if len(r.Keys) == 0 {
		out.Linef(render.Plain, "No key differs.")
	} else if r.printKeys(out, shown) {
		out.Blank()
		out.Linef(render.Yellow, "! One environment sets the key, and another inherits it.")
	}
	if folded := len(r.Keys) - len(shown); folded > 0 {
		out.Linef(render.Faint, "A subchart is off in some environments, which lack %s; -o json lists them.", render.Count(folded, "more key"))
	}
	if len(r.Leaked) > 0 {
		out.Blank()
		out.Linef(render.Yellow, "The same everywhere, because one environment inherits another's file:")
		r.printKeys(out, r.Leaked)
	}
}

// printKeys reports whether it marked any key.
func (r compareReport) printKeys(out *render.Printer, keys []compare.Key) (marked bool) {
	table := render.Table{Columns: []render.Column{{Optional: true}, {Title: "KEY"}}}
	for _, name := range r.Environments {
		table.Columns = append(table.Columns, render.Column{Title: render.Escape(name), Elastic: true})
	}
	for _, key := range keys {
		row, texts := []render.Cell{{}, {Text: key.Key}}, r.spell(out, key)
		for i, name := range r.Environments {
			value := key.Values[name]
			cell := render.Cell{Text: texts[i]}
			switch {
			case value.Inherited:
				row[0], marked = render.Cell{Text: "!", Style: render.Yellow}, true
				cell.Tail, cell.Style = " (inherited: "+value.Origin.String()+")", render.Yellow
			case value.Origin.Source != "":
				cell.Tail = " (" + value.Origin.String() + ")"
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	out.Table(table)
	return marked
}

// spell writes out lists that differ and would look alike.
func (r compareReport) spell(out *render.Printer, key compare.Key) []string {
	texts := make([]string, len(r.Environments))
	for i, name := range r.Environments {
		value := key.Values[name]
		if texts[i] = out.Value(key.Path, value.Value); !value.Present {
			texts[i] = "-"
		}
		for _, other := range key.Values {
			if out.Value(key.Path, other.Value) == texts[i] && !values.Equal(other.Value, value.Value) {
				texts[i] = out.Whole(key.Path, value.Value)
			}
		}
	}
	return texts
}
