package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

const (
	// maxColumn is the width past which one long cell no longer pads the other rows.
	maxColumn = 64
	// logWidth is the room for a row in a pipe, which people read as a CI log.
	logWidth = 158
)

// printRows gives each row one line if all of them fit, and otherwise names each object once, above its rows.
func printRows(p *output.Page, rows []row, all bool) {
	room := cmp.Or(p.Width(), logWidth)
	columns := measure(rows, all)
	for i, one := range rows {
		if columns.total <= room {
			p.Line(columns.cells(one)...)
			p.DiffLines(one.Lines)
			continue
		}
		if i == 0 || one.Objects() != rows[i-1].Objects() {
			p.Prose("    ", output.Cell{Text: one.Objects(), Style: output.Bold})
		}
		p.Indent(func() { printStacked(p, one, room-2, all) })
	}
}

// columns are the widths of a layout with one line for each row.
type columns struct {
	object, change, total int
	allCauses             bool
}

func (r row) fieldAndChange() string { return strings.TrimLeft(r.Field+"  "+r.Change, " ") }

func measure(rows []row, allCauses bool) columns {
	c := columns{allCauses: allCauses}
	for _, one := range rows {
		c.object = widen(c.object, one.Objects())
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
	cells := []output.Cell{{Text: runewidth.FillRight(one.Objects(), c.object) + "  "}}
	cells = append(cells, changeCells(one)...)
	pad := max(0, c.change-runewidth.StringWidth(one.fieldAndChange()))
	return append(cells, joinCells(strings.Repeat(" ", pad+2), causeCells(one, c.allCauses))...)
}

// printStacked puts on one line as much of a row as fits.
func printStacked(p *output.Page, one row, room int, allCauses bool) {
	one.Field = manifest.ShortField(one.Field)
	change, causes := changeCells(one), causeCells(one, allCauses)
	switch line := slices.Concat(change, joinCells("  ", causes)); {
	case cellsWidth(line) <= room:
		p.Line(line...)
		causes = nil
	case cellsWidth(change) <= room || one.Field == "":
		p.Prose("  ", change...)
	default:
		p.Path(one.Field)
		p.Indent(func() { p.Prose("", change[1:]...) })
	}
	for _, cause := range causes {
		p.Prose("     ", append([]output.Cell{{Text: "  by ", Style: output.Faint}}, cause...)...)
	}
	p.DiffLines(one.Lines)
}

func changeCells(one row) []output.Cell {
	style := output.Yellow
	switch {
	case one.Field != "":
		return []output.Cell{{Text: one.Field + "  "}, {Text: one.Change, Style: output.Bold}}
	case one.IsGrave():
		style = output.Red
	case one.Change == "added":
		style = output.Green
	}
	return []output.Cell{{Text: one.Change, Style: style}}
}

// causeCells returns the cells of each cause that is named, and of the count of the others.
func causeCells(one row, all bool) [][]output.Cell {
	named, more := one.firstCauses(all)
	causes := lists.Map(named, func(cause manifest.Cause) []output.Cell {
		key, place := causeText(cause)
		if key != "" && place != "" {
			key += "  "
		}
		placeCell := output.PlaceCell(cause.Origin)
		placeCell.Text = place
		return []output.Cell{{Text: key}, placeCell}
	})
	if more != "" {
		causes = append(causes, []output.Cell{{Text: more, Style: output.Faint}})
	}
	return causes
}

// joinCells puts lead before the first part, and a comma before each other one.
func joinCells(lead string, parts [][]output.Cell) (cells []output.Cell) {
	for _, part := range parts {
		cells = append(append(cells, output.Cell{Text: lead}), part...)
		lead = ", "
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
