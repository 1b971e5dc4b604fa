package output

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// TreeDiff is the part of a report that shows how two trees differ as YAML.
type TreeDiff struct {
	FromName, ToName string
	From, To         map[string]any
	// Changed lists the keys whose values differ, which their masks cannot tell.
	Changed []values.Path
}

// NewTreeDiff compares two trees that are not masked yet.
func NewTreeDiff(fromName, toName string, from, to map[string]any) TreeDiff {
	d := TreeDiff{FromName: fromName, ToName: toName, From: from, To: to}
	for _, change := range values.Diff(from, to) {
		if change.Change == values.Changed {
			d.Changed = append(d.Changed, change.Path)
		}
	}
	return d
}

// TreeDiff prints a unified diff. A masked value that changed still shows as a changed line.
func (p *Page) TreeDiff(d TreeDiff) {
	changed := map[string]bool{}
	for _, path := range d.Changed {
		now, _ := values.Lookup(d.To, path)
		changed[path.String()] = secret.Hidden(now)
	}
	left := yamlWriter{}
	right := yamlWriter{comment: func(path values.Path) string {
		if changed[path.String()] {
			return "  # changed"
		}
		return ""
	}}
	diff := udiff.Unified(Escape(d.FromName), Escape(d.ToName), left.document(d.From), right.document(d.To))
	styles := map[byte]Style{'+': Green, '-': Red, '@': Cyan}
	var out strings.Builder
	for line := range strings.Lines(diff) {
		out.WriteString(p.paint(styles[line[0]], strings.TrimSuffix(line, "\n")) + "\n")
	}
	p.write(out.String())
}
