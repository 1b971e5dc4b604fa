// Package buffer knows the text of an open file: its places, its keys, and how to edit them.
// It goes by the indentation alone, so the text need not be YAML yet.
package buffer

import (
	"strings"
	"unicode/utf16"

	"kustz-valtrace/shared/diag"
)

// Place is a line and a column. Both count from 1, and the column counts characters, as in an origin.
type Place struct{ Line, Column int }

// PlaceOf is where an origin starts.
func PlaceOf(at diag.Origin) Place { return Place{at.Line, at.Column} }

// Range ends before End.
type Range struct{ Start, End Place }

// Buffer is one version of a text.
type Buffer struct {
	Text  string
	lines []string
	// entries are in the order of the text.
	entries []*Entry
}

// New reads a text.
func New(text string) *Buffer {
	b := &Buffer{Text: text, lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
	b.readEntries()
	return b
}

// Line returns a line without its end, or "" if there is none.
func (b *Buffer) Line(n int) string {
	if n < 1 || n > len(b.lines) {
		return ""
	}
	return b.lines[n-1]
}

// around cuts a line at a place.
func (b *Buffer) around(p Place) (before, after string) {
	line := []rune(b.Line(p.Line))
	at := min(max(p.Column-1, 0), len(line))
	return string(line[:at]), string(line[at:])
}

// Units counts the UTF-16 code units that come before a place on its line.
func (b *Buffer) Units(p Place) int {
	before, _ := b.around(p)
	return len(utf16.Encode([]rune(before)))
}

// PlaceAt undoes Units.
func (b *Buffer) PlaceAt(line, units int) Place {
	p := Place{line, 1}
	for _, r := range b.Line(line) {
		if units -= utf16.RuneLen(r); units < 0 {
			break
		}
		p.Column++
	}
	return p
}

// RangeOf returns the key that stands at an origin, or else the value.
func (b *Buffer) RangeOf(at diag.Origin) Range {
	if at.Column == 0 {
		at.Column = indentOf(b.Line(at.Line)) + 1
	}
	start := Place{max(at.Line, 1), at.Column}
	_, rest := b.around(start)
	if key := keyAtStart(rest); key != "" && at.Line > 0 {
		return Range{start, start.after(key)}
	}
	if at.EndLine > 0 {
		return Whole(at)
	}
	return Range{start, start.after(strings.TrimRight(rest, " \t"))}
}

// Whole is the range from a key to the end of its value.
func Whole(at diag.Origin) Range {
	return Range{PlaceOf(at), Place{int(at.EndLine), int(at.EndColumn)}}
}

func (p Place) after(text string) Place { return Place{p.Line, p.Column + len([]rune(text))} }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// withLines returns a text that ends its lines as this one does.
func (b *Buffer) withLines(lines []string) string {
	if strings.Contains(b.Text, "\r\n") {
		return strings.Join(lines, "\r\n")
	}
	return strings.Join(lines, "\n")
}
