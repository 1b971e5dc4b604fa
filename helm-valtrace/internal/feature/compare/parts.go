package compare

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/valuediff"
)

func hasLines(side valuediff.Side) bool { return side.Lines != nil }

// partCells returns the cell of each environment for one part of a key.
func (r Report) partCells(key Key, part valuediff.Part) []output.Cell {
	cells := make([]output.Cell, len(r.Environments))
	for i, name := range r.Environments {
		side, value := part.Sides[i], key.Values[name]
		value.Origin = cmp.Or(side.Origin, value.Origin)
		cells[i] = environmentCell(key, value)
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
