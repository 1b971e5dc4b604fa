package provenance

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

func valuesLines(chart *engine.Chart) []string {
	return (&source.File{Data: chart.File("values.yaml")}).Lines()
}

// Comment returns the lines that document a key in a chart's values.yaml: an @param line that names it,
// or else the comment above it and the one at the end of its line.
func (c *Chart) Comment(chart *engine.Chart, path values.Path) []string {
	node := c.Defaults[chart.Prefix].Find(path...)
	lines := valuesLines(chart)
	if node == nil || node.Origin.Source != chart.Origin("values.yaml").Source {
		return nil
	}
	if node.Origin.Line == 0 || node.Origin.Line > len(lines) {
		return nil
	}
	for _, line := range lines {
		if _, text, ok := strings.Cut(line, "# @param "+strings.Join(path, ".")+" "); ok {
			return []string{text}
		}
	}
	var comment []string
	for _, line := range slices.Backward(lines[:node.Origin.Line-1]) {
		if !strings.HasPrefix(line, strings.Repeat(" ", node.Origin.Column-1)+"#") {
			break
		}
		comment = slices.Insert(comment, 0, line)
	}
	_, trailing, ok := strings.Cut(lines[node.Origin.Line-1], " #")
	if ok && !strings.Contains(node.Text, "#") && len(node.Items) == 0 {
		comment = append(comment, "#"+trailing)
	}
	for i, line := range comment {
		text := strings.TrimPrefix(strings.TrimLeft(strings.TrimSpace(line), "#"), " ")
		comment[i] = strings.TrimPrefix(text, "-- ") // the marker of helm-docs
	}
	return slices.DeleteFunc(comment, func(line string) bool { return line == "" })
}
