// Package sourcemap leads from the output of a template back to the template's lines.
//
// Output is parsed as a file of its own under a made-up name, so that blocks inside it keep their lines too.
// Resolve turns places in such files into real ones, and must see every origin before a user does.
package sourcemap

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Map is safe for concurrent use.
type Map struct {
	files *source.Set
	*Outputs
}

// Outputs holds what templates have given. Each has a name that follows from its text, so the two sides of a change
// can share them. The zero value is ready.
type Outputs struct {
	made    source.Set
	outputs sync.Map
	// patterns holds the lines of each template, by its text.
	patterns workers.Memo[string, []pattern]
}

// output is the text that one template gave.
type output struct {
	template source.Span
	// header is the number of lines that were put before the text.
	header int
	places func() []place
}

// New returns a map for templates that lie in files.
func New(files *source.Set, outputs *Outputs) *Map { return &Map{files, outputs} }

// Add records the text that a template gave, and returns it for parsing.
func (m *Map) Add(text string, template source.Span) source.Span { return m.add("", text, template) }

func (m *Map) add(header, text string, template source.Span) source.Span {
	data := []byte(header + text)
	name := nameOf(data, template)
	o := &output{template: template, header: strings.Count(header, "\n")}
	o.places = sync.OnceValue(func() []place {
		return align(strings.Split(text, "\n"), m.patterns.Get(string(template.Data), func() []pattern {
			return compile((&source.File{Data: template.Data}).Lines())
		}))
	})
	m.outputs.LoadOrStore(name, o)
	return m.made.Keep(&source.File{Name: name, Data: data}).Span()
}

// mark starts the name of an output. No file's name holds this byte.
const mark = "\x00"

func nameOf(data []byte, template source.Span) string {
	sum := sha256.New()
	place := fmt.Appendf(nil, "%#v %d %v %d\n", template.Origin, template.Indent, template.Fixed, len(data))
	for _, part := range [][]byte{place, data, template.Data} {
		_, _ = sum.Write(part) // a hash takes all
	}
	return mark + hex.EncodeToString(sum.Sum(nil))
}

// Filled returns a scalar that was a template, with the text that it gave.
func (m *Map) Filled(template *values.Node, text string) *values.Node {
	filled := *template
	if text == template.Text {
		return &filled
	}
	filled.Value, filled.Text, filled.Quoted = text, text, true
	if strings.Contains(text, "\n") {
		filled.ValueAt = m.add("|\n", text, m.Embedded(template)).Origin.At(1, 1)
	}
	return &filled
}

// Embedded is Node.Embedded for a scalar that may stand in a template's output.
func (m *Map) Embedded(scalar *values.Node) source.Span {
	if m.IsOutput(scalar.ValueAt) {
		return scalar.Embedded(&m.made)
	}
	return scalar.Embedded(m.files)
}

// IsOutput reports whether a place lies in a template's output, and not in a file.
func (m *Map) IsOutput(at diag.Origin) bool { return strings.HasPrefix(at.Source, mark) }

// Resolve returns the place in a real file that gave a place. A template may itself be the output of another.
func (m *Map) Resolve(at diag.Origin) diag.Origin {
	if !m.IsOutput(at) {
		return at
	}
	known, _ := m.outputs.Load(at.Source)
	o := known.(*output)
	found := o.template.Origin
	places, line := o.places(), at.Line-o.header
	if !o.template.Fixed && line >= 1 {
		p := places[min(line, len(places))-1]
		found = found.At(found.Line+p.line, o.template.Indent+p.column(at.Column))
	}
	found.Kind, found.Via = at.Kind, diag.ViaTemplate
	return m.Resolve(found)
}

// ResolveFindings resolves findings in place.
func (m *Map) ResolveFindings(findings diag.List) diag.List {
	for _, f := range findings {
		f.Origin = m.Resolve(f.Origin)
		for i, related := range f.Related {
			f.Related[i].Origin = m.Resolve(related.Origin)
		}
	}
	return findings
}
