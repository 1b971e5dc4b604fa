package output

import (
	"strconv"
	"strings"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// AnnotatedYAML prints a tree as YAML, with the origin of each of the keys as a comment.
func (p *Page) AnnotatedYAML(tree map[string]any, keys []values.Key) {
	notes := make(map[string]string, len(keys))
	for _, key := range keys {
		notes[key.Key] = Place(key.Origin)
		if len(key.Overrides) > 0 {
			notes[key.Key] += ", over " + Overrides(key)
		}
	}
	w := yamlWriter{comment: func(path values.Path) string {
		if note, ok := notes[path.String()]; ok {
			return "  " + p.paint(Faint, "# "+Escape(note))
		}
		return ""
	}}
	p.write(w.document(tree))
}

// YAML spells a tree for Markup.
func YAML(tree map[string]any) string { return new(yamlWriter).document(tree) }

// yamlWriter is written out because the libraries misplace comments on lists, blocks and empty maps.
type yamlWriter struct {
	out     strings.Builder
	comment func(path values.Path) string
}

func (w *yamlWriter) document(tree map[string]any) string {
	if len(tree) == 0 {
		return "{}\n"
	}
	w.fields(tree, values.Path{}, "", "")
	return w.out.String()
}

// fields writes a map. Its first line starts with lead, which in a list is the dash. Inside lists, path is nil.
func (w *yamlWriter) fields(tree map[string]any, path values.Path, lead, indent string) {
	for _, name := range lists.Keys(tree) {
		var at values.Path
		comment := ""
		if path != nil && w.comment != nil {
			at = path.Child(name)
			comment = w.comment(at)
		}
		w.value(tree[name], at, lead+scalarYAML(name)+":", comment, indent+"  ")
		lead = indent
	}
}

func (w *yamlWriter) value(value any, path values.Path, head, comment, indent string) {
	text := ""
	switch value := value.(type) {
	case map[string]any:
		if len(value) > 0 {
			w.out.WriteString(head + comment + "\n")
			w.fields(value, path, indent, indent)
			return
		}
	case []any:
		if len(value) > 0 {
			w.out.WriteString(head + comment + "\n")
			w.items(value, indent)
			return
		}
	case secret.Masked:
		text = secret.MaskYAML
		if value != secret.Mask {
			comment = "  # " + Whole(value) + comment
		}
	case string:
		if fitsBlock(value) && !holdsCommand(value) {
			w.block(value, head, comment, indent)
			return
		}
	}
	if text == "" {
		text = scalarYAML(value)
	}
	w.out.WriteString(head + " " + text + comment + "\n")
}

func (w *yamlWriter) items(list []any, indent string) {
	for _, item := range list {
		if tree, ok := item.(map[string]any); ok && len(tree) > 0 {
			w.fields(tree, nil, indent+"- ", indent+"  ")
		} else {
			w.value(item, nil, indent+"-", "", indent+"  ")
		}
	}
}

// fitsBlock reports whether a literal block would hold text exactly, with no indicator but "-".
func fitsBlock(text string) bool {
	return strings.Contains(text, "\n") && text[0] != ' ' && text[0] != '\n' && !strings.HasSuffix(text, "\n\n") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && (r == '\uFFFD' || !strconv.IsPrint(r)) })
}

func (w *yamlWriter) block(text, head, comment, indent string) {
	text, endsLine := strings.CutSuffix(text, "\n")
	head += " |"
	if !endsLine {
		head += "-"
	}
	w.out.WriteString(head + comment + "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			w.out.WriteString(indent + line)
		}
		w.out.WriteByte('\n')
	}
}
