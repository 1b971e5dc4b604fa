package render

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// UnifiedDiff prints how two trees differ as YAML. A masked value that changed still shows as a changed line.
func (p *Printer) UnifiedDiff(fromName, toName string, from, to map[string]any) {
	changed := map[string]bool{}
	before, after := p.Secrets.Tree(from), p.Secrets.Tree(to)
	for _, change := range values.Diff(from, to) {
		now, _ := values.Lookup(after, change.Path)
		changed[change.Key] = change.Change == values.Changed && secret.Hidden(now)
	}
	left := yamlWriter{}
	right := yamlWriter{comment: func(path values.Path) string {
		if changed[path.String()] {
			return "  # changed"
		}
		return ""
	}}
	diff := udiff.Unified(Escape(fromName), Escape(toName), left.document(before), right.document(after))
	styles := map[byte]Style{'+': Green, '-': Red, '@': Cyan}
	var out strings.Builder
	for line := range strings.Lines(diff) {
		out.WriteString(p.paint(styles[line[0]], strings.TrimSuffix(line, "\n")) + "\n")
	}
	p.write(out.String())
}
