package valuediff

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Change is a Part of two versions, as a report holds it. Make it in a Prepare method: its values are masked already.
type Change struct {
	Key    string            `json:"key" secret:"none"`
	Change values.ChangeKind `json:"change"`
	From   any               `json:"from" secret:"none"`
	To     any               `json:"to" secret:"none"`
	// Lines are those of a unified diff, for a text of several lines.
	Lines  []string    `json:"lines,omitempty" secret:"none"`
	Origin diag.Origin `json:"origin,omitzero"`
}

// Changes is Parts for an old and a new value. node holds the new one, and may be nil.
func Changes(r *secret.Redactor, path values.Path, from, to any, node *values.Node) []Change {
	var changes []Change
	before, after := Version{Value: from, Present: true}, Version{Value: to, Present: true, Node: node}
	for _, part := range Parts(r, path, before, after) {
		old, now := part.Sides[0], part.Sides[1]
		change := Change{
			Key: part.Key, Change: values.Changed, From: old.Value, To: now.Value, Lines: now.Lines, Origin: now.Origin,
		}
		switch {
		case !old.Present:
			change.Change = values.Added
		case !now.Present:
			change.Change = values.Removed
		}
		changes = append(changes, change)
	}
	return changes
}

// Cells shows the old and the new value in a table. The lines of a text are only counted there.
func (c Change) Cells() (from, to output.Cell) {
	from, to = output.Cell{Text: output.Whole(c.From)}, output.Cell{Text: output.Whole(c.To), Style: output.Bold}
	switch none := (output.Cell{Text: "(none)", Style: output.Faint}); {
	case c.Change == values.Added:
		from = none
	case c.Change == values.Removed:
		to = none
	case c.Lines != nil:
		from.Text, to.Text = CountLines(c.From), CountLines(c.To)
	}
	return from, to
}

// CountLines stands for a text in a table, as in "(9 lines)".
func CountLines(text any) string {
	lines := slices.Collect(strings.Lines(fmt.Sprint(text)))
	return "(" + output.Count(len(lines), "line") + ")"
}

// PrintLines prints the lines of each text that differs, for below the table that counts them.
func PrintLines(p *output.Page, changes []Change) {
	for _, change := range changes {
		if change.Lines != nil {
			p.Linef(output.Plain, "%s:", change.Key)
			p.DiffLines(change.Lines)
		}
	}
}

// lead is how much of what two texts share is kept before they part.
const lead = 8

// FromDifference cuts off the long start that some texts share. A terminal cuts off their end, and with it the
// difference.
func FromDifference(p *output.Page, cells ...*output.Cell) {
	shared := []rune(cells[0].Text)
	alike := true
	for _, cell := range cells[1:] {
		alike = alike && cell.Text == cells[0].Text
		n := 0
		for text := []rune(cell.Text); n < min(len(shared), len(text)) && shared[n] == text[n]; {
			n++
		}
		shared = shared[:n]
	}
	if alike || p.Width() == 0 || len(shared) <= max(2*lead, p.Width()/(2*len(cells))) {
		return
	}
	for _, cell := range cells {
		cell.Text = "…" + string([]rune(cell.Text)[len(shared)-lead:])
	}
}
