package buffer

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

const (
	// maxMends bounds the broken places that are taken out of one text.
	maxMends = 5
	// reach is how far above the line that a parser names the slip may lie.
	reach = 8
)

// Mended is a text with its broken lines left blank, so that the others keep their places and can be read.
type Mended struct {
	*Buffer
	// Problems say why the text as it was typed is not YAML.
	Problems diag.List
	// Hollow holds the lines of the keys that have lost a line below them.
	Hollow map[int]bool
}

// Mend returns the text as it is if it parses, and also if no blank lines make it parse.
func (b *Buffer) Mend(name string) Mended {
	problems := b.problems(name)
	m := Mended{Buffer: b, Problems: problems, Hollow: map[int]bool{}}
	for range maxMends {
		if len(problems) > 0 {
			m.Buffer, problems = m.withoutSlip(name, problems)
		}
	}
	if len(problems) > 0 {
		m.Buffer = b
	}
	return m
}

func (b *Buffer) problems(name string) diag.List {
	_, err := source.Span{Data: []byte(b.Text), Origin: diag.InFile(name)}.Documents(-1)
	for _, e := range b.entries {
		if err == nil && e.holdsYAML() {
			text := strings.Join(b.lines[e.Line:e.Last], "\n")
			if !strings.Contains(text, "{{") { // a template is YAML only once it is filled in
				_, err = source.Span{Data: []byte(text), Origin: diag.InFile(name).At(e.Line, 0)}.Documents(-1)
			}
		}
	}
	return diag.From(err)
}

// holdsYAML knows the blocks of text in which values and patches are typed.
func (e *Entry) holdsYAML() bool {
	if !e.isText || !e.opens {
		return false
	}
	isPatch := e.Name == "patch" && e.Parent.IsItem() && e.Parent.Parent.Name == "patches"
	return isPatch || e.Name == "values" && e.Parent.Name == "helm" || e.Name == "values.yaml"
}

// withoutSlip blanks the nearest entry whose loss mends the text, or else the one that lets the parser get furthest.
func (m Mended) withoutSlip(name string, problems diag.List) (*Buffer, diag.List) {
	named := min(problems[0].Origin.Line, len(m.lines))
	best, slip := m.Buffer, 0
	for line := named; line > max(named-reach, 0) && len(problems) > 0; line-- {
		lines, last := slices.Clone(m.lines), line
		if key := m.KeyOn(line); key != nil {
			last = key.Last
		}
		clear(lines[line-1 : last])
		tried := New(m.withLines(lines))
		if left := tried.problems(name); len(left) == 0 || left[0].Origin.Line > problems[0].Origin.Line+1 {
			best, slip, problems = tried, line, left
		}
	}
	for above := m.lastUpTo(slip); above != nil; above = above.Parent {
		m.Hollow[above.Line] = true
	}
	return best, problems
}
