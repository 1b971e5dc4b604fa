package review

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
)

// maxColumn is the width past which one long cell no longer pads the other rows.
const maxColumn = 64

// Text prints the report for a terminal or a log.
func (r Report) Text(p *output.Page) {
	for _, finding := range r.Findings.Sorted() {
		p.Finding(finding)
		p.Blank()
	}
	for _, app := range r.Apps {
		p.Line(output.Cell{Text: app.ID, Style: output.Bold}, output.Cell{Text: "  " + app.outcome()})
		p.Indent(func() { app.Text(p, r.All) })
		p.Blank()
	}
	r.printImages(p)
	PrintAccepted(p, r.Accepted)
	for _, note := range r.Notes {
		p.Linef(output.Yellow, "%s", note)
	}
	p.Linef(output.Bold, "%s", r.summary())
}

// Text prints one app without its heading. What the user must act on comes first.
func (a App) Text(p *output.Page, all bool) {
	findings := orderedFindings(a.Findings)
	urgent := len(findings) - findings.Count(diag.Info)
	for _, finding := range findings[:urgent] {
		p.Finding(finding)
	}
	rows, folded := a.shown(all)
	if urgent > 0 && len(rows) > 0 {
		p.Blank()
	}
	if columns := measure(rows); p.Width() == 0 || columns.total <= p.Width() {
		columns.print(p, rows)
	} else {
		printStacked(p, rows)
	}
	for _, edit := range a.Ineffective {
		p.Linef(output.Yellow, "no effect here: %s", edit.sentence())
	}
	for _, finding := range findings[urgent:] {
		p.Finding(finding)
	}
	if all {
		for _, value := range a.idleDefaults() {
			from, to := output.Sides(value.Change)
			p.Linef(output.Faint, "default with no effect here: %s  %s → %s", value.Key, from.Text, to.Text)
		}
	} else if folded != "" {
		p.Linef(output.Faint, "%s --all lists them.", folded)
	}
	for _, note := range a.allNotes() {
		p.Linef(output.Yellow, "%s", note)
	}
}

// columns are the widths of a layout with one line for each row.
type columns struct{ object, change, total int }

func (r row) fieldAndChange() string { return strings.TrimLeft(r.Field+"  "+r.Change, " ") }

func measure(rows []row) columns {
	var c columns
	for _, one := range rows {
		c.object = widen(c.object, one.Object)
		c.change = widen(c.change, one.fieldAndChange())
	}
	for _, one := range rows {
		c.total = max(c.total, cellsWidth(c.cells(one)))
	}
	return c
}

func widen(column int, cell string) int {
	if width := runewidth.StringWidth(cell); width <= maxColumn {
		return max(column, width)
	}
	return column
}

func (c columns) cells(one row) []output.Cell {
	cells := []output.Cell{{Text: runewidth.FillRight(one.Object, c.object) + "  "}}
	cells = append(cells, changeCells(one)...)
	if len(one.Causes) == 0 {
		return cells
	}
	pad := max(0, c.change-runewidth.StringWidth(one.fieldAndChange()))
	cells = append(cells, output.Cell{Text: strings.Repeat(" ", pad+2)})
	return append(cells, causeCells(one.Causes)...)
}

func (c columns) print(p *output.Page, rows []row) {
	for _, one := range rows {
		p.Line(c.cells(one)...)
		p.DiffLines(one.Lines)
	}
}

// printStacked names each object once, for a terminal that is too narrow for the columns.
func printStacked(p *output.Page, rows []row) {
	for i, one := range rows {
		if i == 0 || one.Object != rows[i-1].Object {
			p.Line(output.Cell{Text: one.Object, Style: output.Bold})
		}
		p.Indent(func() {
			one.Field = manifest.ShortField(one.Field)
			printNarrowRow(p, one)
			p.DiffLines(one.Lines)
		})
	}
}

func printNarrowRow(p *output.Page, one row) {
	change := changeCells(one)
	line := slices.Concat(change, []output.Cell{{Text: "  "}}, causeCells(one.Causes))
	if len(one.Causes) > 0 && cellsWidth(line) <= p.Width() {
		p.Line(line...)
		return
	}
	if cellsWidth(change) > p.Width() && one.Field != "" {
		p.Line(output.Cell{Text: one.Field})
		change[0].Text = "  "
	}
	p.Line(change...)
	for _, cause := range one.Causes {
		p.Line(append([]output.Cell{{Text: "  by ", Style: output.Faint}}, causeCells([]manifest.Cause{cause})...)...)
	}
}

func changeCells(one row) []output.Cell {
	if one.Field != "" {
		return []output.Cell{{Text: one.Field + "  "}, {Text: one.Change, Style: output.Bold}}
	}
	styles := map[string]output.Style{"added": output.Green, "removed": output.Red, "removed, deleted": output.Red}
	return []output.Cell{{Text: one.Change, Style: styles[one.Change]}}
}

func causeCells(causes []manifest.Cause) []output.Cell {
	var cells []output.Cell
	for i, cause := range causes {
		key, place := causeText(cause)
		if i > 0 {
			cells = append(cells, output.Cell{Text: ", "})
		}
		if key != "" && place != "" {
			key += "  "
		}
		placeCell := output.PlaceCell(cause.Origin)
		placeCell.Text = place
		cells = append(cells, output.Cell{Text: key}, placeCell)
	}
	return cells
}

func cellsWidth(cells []output.Cell) int {
	width := 0
	for _, cell := range cells {
		width += runewidth.StringWidth(cell.Text)
	}
	return width
}
