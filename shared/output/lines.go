package output

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// diffIndent sets the lines of a diff below the line that names what differs.
const diffIndent = "    "

// Line prints cells side by side, each in its own style.
func (p *Page) Line(cells ...Cell) {
	var line strings.Builder
	for _, cell := range cells {
		line.WriteString(p.paint(cell.Style, Escape(cell.Text)))
	}
	p.write(line.String() + "\n")
}

// TextDiff is the part of a report that shows how two texts differ.
type TextDiff struct {
	From, To string `secret:"data"`
	// Edits counts the lines that differ before masking.
	Edits int
}

// NewTextDiff compares two texts that are not masked yet.
func NewTextDiff(from, to string) TextDiff {
	return TextDiff{From: from, To: to, Edits: edits(changedLines(from, to))}
}

// Lines returns the lines that differ, with a little context. Each starts with its sign, as in a unified diff.
func (d TextDiff) Lines() []string {
	shown := changedLines(d.From, d.To)
	if edits(shown) < d.Edits {
		shown = append(shown, "~a masked value changed")
	}
	return shown
}

// TextDiff prints the lines that differ.
func (p *Page) TextDiff(d TextDiff) { p.DiffLines(d.Lines()) }

// changedLines is a unified diff without its file names. Each line starts with its sign.
func changedLines(from, to string) []string {
	lines := strings.Split(udiff.Unified("", "", from, to), "\n")
	return lines[min(2, len(lines)-1) : len(lines)-1]
}

func edits(lines []string) int {
	return lists.Count(lines, func(line string) bool { return line[0] == '+' || line[0] == '-' })
}

// ValueDiff prints the old and the new value of a field as YAML. A nil is left out.
func (p *Page) ValueDiff(from, to any) { p.DiffLines(ValueLines(from, to)) }

// ValueLines returns the lines of ValueDiff, each behind its sign.
func ValueLines(from, to any) []string {
	var lines []string
	for i, value := range []any{from, to} {
		var w yamlWriter
		text, isText := value.(string)
		masked, isMasked := value.(secret.Masked)
		switch kind := values.KindOf(value); {
		case isText && strings.Contains(text, "\n"), isMasked:
			w.out.WriteString(text + string(masked))
		case kind == values.Map:
			w.fields(value.(map[string]any), nil, "", "")
		case kind == values.List:
			w.items(value.([]any), "")
		}
		if w.out.Len() == 0 && value != nil {
			w.out.WriteString(scalarYAML(value))
		}
		for line := range strings.Lines(w.out.String()) {
			lines = append(lines, "-+"[i:i+1]+strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

// DiffLines prints lines that each start with their sign.
func (p *Page) DiffLines(lines []string) {
	for _, line := range lines {
		sign, text := line[0], line[1:]
		if sign != '@' && sign != '\\' && text != "" {
			text = " " + text
		}
		style := map[byte]Style{'+': Green, '-': Red, '~': Yellow, '@': Faint, '\\': Faint}[sign]
		p.Line(Cell{Text: diffIndent + string(sign) + text, Style: style})
	}
}
