package compare

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/valuediff"
	"kustz-valtrace/shared/values"
)

// Report is the keys in which environments differ.
type Report struct {
	Helm         engine.Info `json:"helm"`
	Environments []string    `json:"environments" secret:"none"`
	Keys         []Key       `json:"keys"`
	// Leaked are the same everywhere, because one environment is laid over another's file.
	Leaked []Key    `json:"leaked"`
	Notes  []string `json:"notes,omitempty"`
	Masked []string `json:"masked" secret:"masked"`
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{{Name: "table", Print: Report.text}, output.JSONFormat[Report]()}
}

func (r Report) text(p *output.Page) {
	shown := slices.DeleteFunc(slices.Clone(r.Keys), func(key Key) bool { return key.Switched })
	if len(r.Keys) == 0 {
		p.Linef(output.Plain, "No key differs.")
	} else {
		p.Table(r.table(shown))
		r.printLines(p, shown)
	}
	if slices.ContainsFunc(shown, isInherited) {
		p.Blank()
		p.Linef(output.Yellow, "! One environment sets the key, and another inherits it.")
	}
	if folded := len(r.Keys) - len(shown); folded > 0 {
		p.Linef(output.Faint, "A subchart is off in some environments, which lack %s; -o json lists them.",
			output.Count(folded, "more key"))
	}
	if len(r.Leaked) > 0 {
		p.Blank()
		p.Linef(output.Yellow, "The same everywhere, because one environment inherits another's file:")
		p.Table(r.table(r.Leaked))
	}
	p.Notes("", r.Notes)
}

func isInherited(key Key) bool {
	for _, value := range key.Values {
		if value.Inherited {
			return true
		}
	}
	return false
}

func (r Report) table(keys []Key) output.Table {
	table := output.Table{Columns: []output.Column{{Optional: true}, {Title: "KEY"}}}
	for _, name := range r.Environments {
		table.Columns = append(table.Columns, output.Column{Title: output.Escape(name), Elastic: true})
	}
	for _, key := range keys {
		row := []output.Cell{{}, {Text: key.Key}}
		if isInherited(key) {
			row[0] = output.Cell{Text: "!", Style: output.Yellow}
		}
		for _, part := range key.Parts {
			table.Add(append([]output.Cell{row[0], {Text: part.Key}}, r.partCells(key, part)...)...)
		}
		if key.Parts != nil {
			continue
		}
		for _, name := range r.Environments {
			row = append(row, environmentCell(key, key.Values[name]))
		}
		table.Add(row...)
	}
	return table
}

func environmentCell(key Key, value Value) output.Cell {
	cell := originCell(value)
	if value.Present {
		cell.Text = output.Value(value.Value)
	}
	// Lists that differ and would look alike are written out.
	for _, other := range key.Values {
		if output.Value(other.Value) == cell.Text && !values.Equal(other.Value, value.Value) {
			cell.Text = output.Whole(value.Value)
		}
	}
	return cell
}

// originCell is for a value that is absent, until it gets another text.
func originCell(value Value) output.Cell {
	cell := output.Cell{Text: "-"}
	switch {
	case value.Inherited:
		cell.Tail, cell.Style = " (inherited: "+value.Origin.String()+")", output.Yellow
	case value.Origin.Source != "":
		cell.Tail = " (" + value.Origin.String() + ")"
	}
	return cell
}

// Next explains the first key in the last environment.
func (r Report) Next(made followup.Call) followup.Step {
	if len(r.Keys) == 0 {
		return followup.Step{}
	}
	environments := made.Values("env")
	if len(environments) == 0 {
		return followup.Explain(r.Keys[0].Key, made.Without("app").With("app", r.Environments[len(r.Environments)-1]))
	}
	if _, files, _ := strings.Cut(environments[len(environments)-1], "="); files != "" {
		made = made.With("values", files)
	}
	return followup.Explain(r.Keys[0].Key, made)
}

func hasLines(side valuediff.Side) bool { return side.Lines != nil }

// partCells returns the cell of each environment for one part of a key.
func (r Report) partCells(key Key, part valuediff.Part) []output.Cell {
	cells := make([]output.Cell, len(r.Environments))
	for i, name := range r.Environments {
		side, value := part.Sides[i], key.Values[name]
		value.Origin = cmp.Or(side.Origin, value.Origin)
		cells[i] = originCell(value)
		switch {
		case !side.Present:
			cells[i] = output.Cell{Text: "-"}
		case slices.ContainsFunc(part.Sides, hasLines):
			cells[i].Text = valuediff.CountLines(side.Value)
		default:
			cells[i].Text = output.Whole(side.Value)
		}
	}
	return cells
}

// printLines compares each text with that of the first environment that has it.
func (r Report) printLines(p *output.Page, keys []Key) {
	for _, key := range keys {
		for _, part := range key.Parts {
			first := slices.IndexFunc(part.Sides, func(side valuediff.Side) bool { return side.Present })
			for i, side := range part.Sides {
				if hasLines(side) {
					p.Blank()
					p.Linef(output.Plain, "%s, from %s to %s:", part.Key, r.Environments[first], r.Environments[i])
					p.DiffLines(side.Lines)
				}
			}
		}
	}
}
