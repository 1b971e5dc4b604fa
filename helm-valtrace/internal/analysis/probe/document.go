package probe

import (
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// document is one rendered object.
type document struct {
	// root has the lines. A probe's document may lack it.
	root *values.Node
	// tree has each scalar as text, because a marker turns a number into a string.
	tree manifest.Object
	id   manifest.ID
	// file is the template, in the baseline.
	file string
}

// parse reads rendered text, and skips the documents that are empty.
func parse(text string) ([]*document, error) { return documentsIn(values.NewRendered(text)) }

func documentsIn(text values.Rendered) ([]*document, error) {
	roots, err := text.Documents()
	if err != nil {
		return nil, err
	}
	var documents []*document
	for _, root := range roots {
		if root.IsLeaf() {
			continue
		}
		documents = append(documents, newDocument(root, root.PlainBy(asText).(map[string]any)))
	}
	return documents, nil
}

func newDocument(root *values.Node, tree manifest.Object) *document {
	id := tree.ID()
	id.Group = "" // a value may decide the API version
	return &document{root: root, tree: tree, id: id}
}

func asText(scalar *values.Node) any {
	if scalar.Kind == values.Null {
		return nil
	}
	return scalar.Text
}

// matchDocuments matches the objects of one template in two renders, although a probe may have renamed them.
func matchDocuments(from, to []*document) []int {
	return manifest.Match(from, to,
		func(a, b *document) bool { return a.id == b.id },
		func(a, b *document) bool { return a.id.Kind == b.id.Kind },
		func(a, b *document) bool { return a.id.Name == b.id.Name })
}
