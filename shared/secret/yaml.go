package secret

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// YAML is text that a report shows line by line, such as a manifest or a values file.
type YAML struct {
	// Lines is filled by Redact. Each secret in them is MaskYAML, so that the result does not load.
	Lines []YAMLLine

	text     values.Rendered
	isSecret bool
}

// YAMLLine is one line of the original.
type YAMLLine struct {
	// Text is masked, and so may be several lines or none.
	Text []string
	// Inside is the line on which a scalar starts that covers this one, or 0. A comment here would become part of it.
	Inside int
}

// YAMLText holds text for Redact.
func YAMLText(text values.Rendered) YAML { return YAML{text: text} }

// YAMLFile holds a file for Redact. Of one that is marked secret, only the keys are shown.
func YAMLFile(file *source.File) YAML {
	return YAML{text: values.NewRendered(strings.TrimSuffix(file.Text(), "\n")), isSecret: file.IsSecret()}
}

func (r *Redactor) yaml(y YAML) YAML {
	file := &source.File{Data: []byte(y.text.String())}
	m := &yamlMasker{Redactor: r, hideAll: y.isSecret && !r.show, lines: file.Lines(), covered: map[int]bool{}}
	m.out = make([]YAMLLine, len(m.lines))
	documents, err := y.text.Documents()
	if err != nil && !r.show {
		const unreadable = "# This text cannot be read as YAML, so its secrets are not known; --show-secrets prints it."
		m.out[0].Text = []string{unreadable, MaskYAML}
		return YAML{Lines: m.out}
	}
	for _, document := range documents {
		m.visit(nil, document)
	}
	m.maskScalars()
	m.maskTheRest()
	return YAML{Lines: m.out}
}

type yamlMasker struct {
	*Redactor
	hideAll bool
	lines   []string
	out     []YAMLLine
	// starts holds the lines on which a key or a value begins.
	starts []int
	// covered holds the lines that were judged as part of a value.
	covered map[int]bool
	scalars []placedScalar
}

type placedScalar struct {
	*values.Node
	// masked is "" for one that may be shown.
	masked Masked
}

func (m *yamlMasker) visit(path values.Path, node *values.Node) {
	masked, _ := m.Value(path, node.Plain())
	m.gather(path, node, masked)
}

func (m *yamlMasker) gather(path values.Path, node *values.Node, masked any) {
	m.starts = append(m.starts, node.Origin.Line, node.ValueAt.Line)
	for _, loser := range node.Replaced {
		m.visit(path, loser)
	}
	if m.hideAll && node.Kind == values.Scalar && mayBeSecret(node.Value) {
		masked = Masked(Mask)
	}
	switch masked := masked.(type) {
	case map[string]any:
		for name, field := range node.Fields {
			if m.name(name) != name {
				m.visit(path.Child(name), field) // hidden names share one entry of the masked map
			} else {
				m.gather(path.Child(name), field, masked[name])
			}
		}
	case []any:
		for i, item := range node.Items {
			m.gather(path, item, masked[i])
		}
	case Masked:
		m.scalars = append(m.scalars, placedScalar{node, masked})
	case string:
		m.scalars = append(m.scalars, placedScalar{Node: node})
	}
}

// end returns the last line of a scalar. The parser does not say, so it is the last with text before the next node.
func (m *yamlMasker) end(scalar placedScalar) int {
	first, last := scalar.ValueAt.Line, len(m.lines)
	if i, _ := slices.BinarySearch(m.starts, first+1); i < len(m.starts) {
		last = m.starts[i] - 1
	}
	for ; last > first; last-- {
		line := strings.TrimSpace(m.lines[last-1])
		isComment := strings.HasPrefix(line, "#") && !strings.Contains(scalar.Text, strings.TrimRight(line, `"'`))
		if line != "" && m.lines[last-1] != "---" && !isComment {
			break
		}
	}
	return last
}

func (m *yamlMasker) maskScalars() {
	slices.Sort(m.starts)
	for i, line := range m.lines {
		m.out[i].Text = []string{line}
	}
	// From the right, so that of two secrets in a line the first cuts last.
	slices.SortFunc(m.scalars, func(a, b placedScalar) int { return b.ValueAt.Column - a.ValueAt.Column })
	for _, scalar := range m.scalars {
		first, last := scalar.ValueAt.Line, m.end(scalar)
		line := []rune(m.lines[first-1])
		column := min(len(line), scalar.ValueAt.Column-1)
		isBlock := column < len(line) && (line[column] == '|' || line[column] == '>')
		for n := first; n <= last; n++ {
			if n > first || last > first && !isBlock {
				m.out[n-1].Inside = first
			}
			if n > first || scalar.masked != "" {
				m.covered[n] = true
			}
			if scalar.masked != "" {
				m.out[n-1].Text = nil
			}
		}
		if scalar.masked != "" {
			m.out[first-1] = YAMLLine{Text: maskedLines(m.Text(string(line[:column])), scalar.masked)}
		}
	}
}

// maskTheRest takes the keys and the comments, which can hold an old password.
func (m *yamlMasker) maskTheRest() {
	for i, line := range m.lines {
		if m.covered[i+1] {
			continue
		}
		if at := strings.IndexByte(line, '#'); at >= 0 && m.hideAll {
			line = line[:at] + "# " + Mask
		} else if at >= 0 {
			line = line[:at] + m.Comment(line[at:])
		}
		m.out[i].Text = []string{m.Known(line)}
	}
}

// maskedLines shows what is not secret in a value as a comment.
func maskedLines(head string, masked Masked) []string {
	text := strings.TrimRight(string(masked), "\n")
	switch {
	case masked == Mask:
		return []string{head + MaskYAML}
	case !strings.Contains(text, "\n"):
		return []string{head + MaskYAML + "  # " + text}
	}
	lines := []string{head + MaskYAML}
	indent := strings.Repeat(" ", len(head)-len(strings.TrimLeft(head, " -"))+2)
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, strings.TrimRight(indent+"# "+line, " "))
	}
	return lines
}
