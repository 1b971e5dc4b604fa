package output

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	// minFolded is the least width of a column whose keys or places go on in the next line.
	minFolded = 20
	// On a terminal below minToBreak so many would go on that a stack is easier to read.
	minToBreak = 100
)

// fold keeps a table a table on a narrow terminal: each tail goes under its text, and a long key goes on in the next
// line. It reports whether that fits.
func (p *Page) fold(out *strings.Builder, columns []Column, rows [][]Cell) bool {
	widths, floors := make([]int, len(columns)), make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			text, tail := runewidth.StringWidth(cell.Text), runewidth.StringWidth(strings.TrimSpace(cell.Tail))
			widths[i] = max(widths[i], text, tail)
			if columns[i].Elastic {
				text = min(text, minElastic)
			}
			floors[i] = max(floors[i], text, tail)
		}
	}
	for longest := p.width / 2; !squeeze(widths, floors, p.width); longest-- {
		if p.width < minToBreak || longest < minFolded {
			return false
		}
		for i := range floors {
			floors[i] = min(floors[i], longest)
		}
	}
	for _, row := range rows {
		for _, line := range foldRow(columns, row, widths) {
			out.WriteString(p.row(line, widths))
		}
	}
	return true
}

func foldRow(columns []Column, row []Cell, widths []int) [][]Cell {
	var lines [][]Cell
	for i, cell := range row {
		texts := []string{cell.Text}
		if !columns[i].Elastic {
			texts = breakPath(cell.Text, widths[i])
		}
		for j, text := range slices.Concat(texts, breakPath(strings.TrimSpace(cell.Tail), widths[i])) {
			if j == len(lines) {
				lines = append(lines, make([]Cell, len(row)))
			}
			lines[j][i] = Cell{Text: text, Style: cell.Style}
			if j >= len(texts) && cell.Style == Plain {
				lines[j][i].Style = Faint
			}
		}
	}
	return lines
}

// breakPath cuts a key or a place into lines, behind a slash or a space where it can, or else behind a dot.
func breakPath(text string, width int) []string {
	var lines []string
	for runewidth.StringWidth(text) > width {
		fits := runewidth.Truncate(text, width, "")
		if at := strings.LastIndexAny(fits, "/ "); at > 0 {
			fits = fits[:at+1]
		} else if at := strings.LastIndex(fits, "."); at > 0 {
			fits = fits[:at+1]
		}
		lines = append(lines, strings.TrimSpace(fits))
		text = text[len(fits):]
	}
	if text != "" {
		lines = append(lines, text)
	}
	return lines
}

// Path prints a key or a field's name, which goes on in the next line where a terminal ends.
func (p *Page) Path(name string) {
	if p.width < minFolded {
		p.Line(Cell{Text: name})
		return
	}
	for _, line := range breakPath(Escape(name), p.width) {
		p.Line(Cell{Text: line})
	}
}
