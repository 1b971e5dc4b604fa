package output

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"kustz-valtrace/shared/lists"
)

const (
	gap = 2
	// An elastic column is not squeezed below minElastic.
	minElastic = 12
	// A cell past maxAligned overflows its column in a pipe, or one certificate would pad every row.
	maxAligned = 72
)

// Table is rows of text under titles.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

// Column is one column. On a terminal an elastic one may be cut short; keys and places must stay usable.
type Column struct {
	Title   string
	Elastic bool
	// Optional leaves the column out when it is empty in every row.
	Optional bool
}

// Cell is one piece of text.
type Cell struct {
	Text  string
	Style Style
	// Tail follows Text in a table, and is never cut.
	Tail string
}

func (c Cell) width() int { return runewidth.StringWidth(c.Text + c.Tail) }

// Add appends a row, with one cell for each column.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Table prints a table. It fits a terminal, and is never cut in a pipe.
func (p *Page) Table(t Table) {
	t = t.withoutEmptyColumns()
	rows := [][]Cell{lists.Map(t.Columns, func(column Column) Cell { return Cell{Text: column.Title, Style: Faint} })}
	for _, row := range t.Rows {
		for i := range row {
			row[i].Text, row[i].Tail = Escape(row[i].Text), Escape(row[i].Tail)
		}
		rows = append(rows, row)
	}
	var out strings.Builder
	widths, floors := p.measure(t.Columns, rows)
	if p.width == 0 || squeeze(widths, floors, p.width) {
		for _, row := range rows {
			out.WriteString(p.row(row, widths))
		}
	} else if !p.fold(&out, t.Columns, rows) {
		p.stack(&out, t.Columns, rows)
	}
	p.write(out.String())
}

func (t Table) withoutEmptyColumns() Table {
	kept := Table{Rows: make([][]Cell, len(t.Rows))}
	for i, column := range t.Columns {
		if column.Optional && !slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[i].Text != "" }) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for j, row := range t.Rows {
			kept.Rows[j] = append(kept.Rows[j], row[i])
		}
	}
	return kept
}

// measure returns the width that each column wants, and the least that it can do with.
func (p *Page) measure(columns []Column, rows [][]Cell) (widths, floors []int) {
	widths, floors = make([]int, len(columns)), make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			width := cell.width()
			if p.width > 0 || width <= maxAligned {
				widths[i] = max(widths[i], width)
			}
			if columns[i].Elastic {
				width = min(width, minElastic+runewidth.StringWidth(cell.Tail))
			}
			floors[i] = max(floors[i], width)
		}
	}
	return widths, floors
}

// squeeze narrows the widest column that can give way until the table fits, and reports whether it does.
func squeeze(widths, floors []int, room int) bool {
	room -= gap * (len(widths) - 1)
	if sum(floors) > room {
		return false
	}
	for i := range widths {
		widths[i] = min(widths[i], room)
	}
	for sum(widths) > room {
		widest := -1
		for i, width := range widths {
			if width > floors[i] && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		widths[widest]--
	}
	return true
}

func sum(widths []int) int {
	total := 0
	for _, width := range widths {
		total += width
	}
	return total
}

func (p *Page) row(row []Cell, widths []int) string {
	var line strings.Builder
	pad := 0
	for i, cell := range row {
		if p.width > 0 {
			cell.Text = runewidth.Truncate(cell.Text, widths[i]-runewidth.StringWidth(cell.Tail), "…")
		}
		if cell.Text != "" {
			line.WriteString(strings.Repeat(" ", pad) + p.paint(cell.Style, cell.Text+cell.Tail))
			pad = 0
		}
		pad += max(0, widths[i]-cell.width()) + gap
	}
	return line.String() + "\n"
}

// stack gives each cell a line of its own, for a terminal that is too narrow for the columns.
func (p *Page) stack(out *strings.Builder, columns []Column, rows [][]Cell) {
	// The columns up to the first one with a title head the row.
	head := slices.IndexFunc(columns, func(c Column) bool { return c.Title != "" }) + 1
	label := 0
	for _, column := range columns[head:] {
		label = max(label, len(column.Title)+gap)
	}
	room := max(minElastic, p.width-gap-label)
	for _, row := range rows[1:] {
		names := lists.Map(row[:head], func(cell Cell) string { return p.paint(cell.Style, cell.Text) })
		out.WriteString(strings.TrimSpace(strings.Join(names, " ")) + "\n")
		for i := head; i < len(row); i++ {
			text := row[i].Text
			if text == "" {
				continue
			}
			if columns[i].Elastic {
				text = runewidth.Truncate(text, room, "…")
			}
			if tail := row[i].Tail; runewidth.StringWidth(text+tail) > room && tail != "" {
				text += "\n" + strings.TrimSpace(tail)
			} else {
				text += tail
			}
			title := p.paint(Faint, runewidth.FillRight(strings.ToLower(columns[i].Title), label))
			for line := range strings.SplitSeq(runewidth.Wrap(text, room), "\n") {
				out.WriteString("  " + title + p.paint(row[i].Style, line) + "\n")
				title = strings.Repeat(" ", label)
			}
		}
	}
}
