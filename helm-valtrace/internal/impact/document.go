package impact

import (
	"slices"

	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// document is one rendered object, with its lines.
type document struct {
	root *values.Node
	id   manifest.ID
}

// parse reads rendered text, and skips the documents that are empty.
func parse(text string) ([]*document, error) {
	span := source.Span{Data: []byte(text)}
	roots, err := span.Documents(-1)
	if err == nil {
		err = span.CheckLimits(roots...)
	}
	if err != nil {
		return nil, err
	}
	var documents []*document
	for _, root := range roots {
		if node, _ := (values.Dialect{}).Read(span, root); !node.IsLeaf() {
			id := manifest.ID{Kind: textAt(node, "kind"), Namespace: textAt(node, "metadata", "namespace"), Name: textAt(node, "metadata", "name")}
			documents = append(documents, &document{root: node, id: id})
		}
	}
	return documents, nil
}

func textAt(node *values.Node, path ...string) string {
	if node = node.Find(path...); node == nil {
		return ""
	}
	return node.Text
}

// pair finds for each of from the index of its match in to, or -1. Each test in turn takes what the earlier ones left.
func pair[T any](from, to []T, tests ...func(a, b T) bool) []int {
	matches, taken := slices.Repeat([]int{-1}, len(from)), make([]bool, len(to))
	for _, alike := range tests {
		free := 0
		for i, a := range from {
			for free < len(to) && taken[free] {
				free++
			}
			for j := free; j < len(to) && matches[i] < 0; j++ {
				if !taken[j] && alike(a, to[j]) {
					matches[i], taken[j] = j, true
				}
			}
		}
	}
	return matches
}

// pairDocuments matches the objects of one template in two renders, although a probe may have renamed them.
func pairDocuments(from, to []*document) []int {
	return pair(from, to,
		func(a, b *document) bool { return a.id == b.id },
		func(a, b *document) bool { return a.id.Kind == b.id.Kind },
		func(a, b *document) bool { return a.id.Name == b.id.Name })
}

// follow returns the node of a field, or nil.
func follow(node *values.Node, field manifest.Field) *values.Node {
	for _, step := range field {
		switch {
		case node == nil || step.Index >= len(node.Items):
			return nil
		case step.Index >= 0:
			node = node.Items[step.Index]
		default:
			node = node.Fields[step.Name]
		}
	}
	return node
}
