package source

import "go.yaml.in/yaml/v4"

// Offsets returns where a node starts and ends in the decoded text, counted in characters. A scalar starts after
// its anchor and its tag.
func (r *Ranges) Offsets(node *yaml.Node) (start, end int) {
	start = r.lineStarts[max(0, min(node.Line, len(r.lineStarts))-1)] + max(0, node.Column-1)
	if node.Kind == yaml.ScalarNode {
		start = r.afterProperties(start)
	}
	return start, max(start, r.end(node))
}
