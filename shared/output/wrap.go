package output

import (
	"regexp"
	"strings"

	"github.com/mattn/go-runewidth"
)

// typedCommand finds a command that ends a hint. It is never broken, so that it can be copied.
var typedCommand = regexp.MustCompile(`(?:^|: |\brun )((?:helm|kubectl|git|sops) [a-z-].*)$`)

// word is text that stays on one line, with the spaces before it.
type word struct {
	space string
	Cell
}

// Prose prints cells as one paragraph. A terminal gets it broken at word ends, and hang starts each later line.
func (p *Page) Prose(hang string, cells ...Cell) {
	if p.width == 0 {
		p.Line(cells...)
		return
	}
	var line []Cell
	width := 0
	for _, w := range words(cells) {
		size := runewidth.StringWidth(w.space + w.Text)
		if w.space != "" && width > len(hang) && width+size > p.width {
			p.Line(line...)
			line, width = []Cell{{Text: hang, Style: w.Style}}, len(hang)
			size -= len(w.space)
			w.space = ""
		}
		line = appendWord(line, w)
		width += size
	}
	p.Line(line...)
}

// appendWord keeps words of one style in one cell, so that a line is painted once.
func appendWord(line []Cell, w word) []Cell {
	if last := len(line) - 1; last >= 0 && line[last].Style == w.Style {
		line[last].Text += w.space + w.Text
		return line
	}
	return append(line, Cell{Text: w.space}, w.Cell)
}

func words(cells []Cell) []word {
	var all []word
	space := ""
	for _, cell := range cells {
		text, command := Escape(cell.Text), ""
		if at := typedCommand.FindStringSubmatchIndex(text); at != nil {
			text, command = text[:at[2]], text[at[2]:]
		}
		for i, part := range strings.Split(text, " ") {
			if i > 0 {
				space += " "
			}
			if part != "" {
				all = append(all, word{space, Cell{Text: part, Style: cell.Style}})
				space = ""
			}
		}
		if command != "" {
			all = append(all, word{space, Cell{Text: command, Style: cell.Style}})
			space = ""
		}
	}
	return append(all, word{Cell: Cell{Text: space}})
}

// hangOf lines the rest of a paragraph up with its start, and keeps a YAML comment a comment.
func hangOf(text string) string {
	rest := strings.TrimLeft(text, " ")
	indent := text[:len(text)-len(rest)]
	if strings.HasPrefix(rest, "# ") {
		return indent + "# "
	}
	if indent != "" {
		return indent + "  "
	}
	return ""
}
