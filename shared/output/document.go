package output

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// noteColumn is how far right the notes of a document are lined up.
const noteColumn = 56

// Document is the part of a report that shows YAML text, with notes on some of its lines.
type Document struct {
	YAML secret.YAML
	// Notes are by line, counted from 1.
	Notes map[int]string
}

// NewDocument takes text that is not masked yet.
func NewDocument(text string, notes map[int]string) Document {
	return DocumentOf(values.NewRendered(text), notes)
}

// DocumentOf is NewDocument for a text that may have been parsed already.
func DocumentOf(rendered values.Rendered, notes map[int]string) Document {
	if text := rendered.String(); holdsCommand(text) || holdsInvisible(text) {
		text, notes, _ = requote(text+"\n", notes) // the redactor deals with text that is not YAML
		rendered = values.NewRendered(strings.TrimSuffix(text, "\n"))
	}
	return Document{YAML: secret.YAMLText(rendered), Notes: notes}
}

// Document prints each note as a comment, where that changes no value.
func (p *Page) Document(d Document) {
	column := 0
	for n := range d.Notes {
		if text := d.YAML.Lines[n-1].Text; len(text) > 0 && runewidth.StringWidth(text[0]) <= noteColumn {
			column = max(column, runewidth.StringWidth(text[0]))
		}
	}
	var out strings.Builder
	for i, line := range d.YAML.Lines {
		note := ""
		if d.Notes[i+1] != "" {
			note = p.paint(Cyan, "# "+Escape(d.Notes[i+1]))
		}
		if note != "" && line.Inside == i+1 {
			indent := len(line.Text[0]) - len(strings.TrimLeft(line.Text[0], " "))
			out.WriteString(strings.Repeat(" ", indent) + note + "\n")
		}
		for j, part := range line.Text {
			part = escapeSource(part)
			if j == 0 && note != "" && line.Inside == 0 {
				part = runewidth.FillRight(part, column) + "  " + note
			}
			out.WriteString(part + "\n")
		}
	}
	p.write(out.String())
}

// escapeSource is Escape that keeps tabs, which a block of text may need.
func escapeSource(line string) string {
	return strings.Join(lists.Map(strings.Split(line, "\t"), Escape), "\t")
}

// contextLines is how many unchanged lines stand on each side of a change.
const contextLines = 3

// Deletions is the part of a report that shows the removal of some lines of a YAML file.
type Deletions struct {
	Name string `secret:"none"`
	YAML secret.YAML
	// Gone holds the lines that go, counted from 0.
	Gone []bool
}

// NewDeletions takes a file that is not masked yet.
func NewDeletions(file *source.File, gone []bool) Deletions {
	return Deletions{Name: file.Name, YAML: secret.YAMLFile(file), Gone: gone}
}

// Deletions prints a unified diff.
func (p *Page) Deletions(d Deletions) {
	lines := d.YAML.Lines
	gone := d.Gone[:min(len(d.Gone), len(lines))]
	near := func(i int) bool {
		return slices.Contains(gone[max(0, i-contextLines):min(len(gone), i+contextLines+1)], true)
	}
	p.Linef(Bold, "--- %s", d.Name)
	p.Linef(Bold, "+++ %s", d.Name)
	for start, removed := 0, 0; start < len(gone); start++ {
		var hunk strings.Builder
		end := start
		before := removed
		for ; end < len(gone) && near(end); end++ {
			sign, style := " ", Plain
			if gone[end] {
				sign = "-"
				style = Red
				removed++
			}
			for _, part := range lines[end].Text {
				hunk.WriteString(p.paint(style, sign+escapeSource(strings.TrimSuffix(part, "\r"))) + "\n")
			}
		}
		if kept := end - start - (removed - before); end > start {
			p.Linef(Cyan, "@@ -%d,%d +%d,%d @@", start+1, end-start, start-before+min(1, kept), kept)
			p.write(hunk.String())
		}
		start = end
	}
}
