package lint

import (
	"slices"
	"strings"

	helmyaml "sigs.k8s.io/yaml"

	"kustz-valtrace/shared/kube/blocks"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// parsedOutput is the text of a template, and what parseOutput makes of it.
type parsedOutput struct {
	text      string
	documents []*values.Node
	failure   *stop
}

// parseOutput keeps the last text of each template, because an edit of the values leaves most of them alone.
func (c *Cache) parseOutput(file, text string) ([]*values.Node, *stop) {
	known, _ := c.outputs.Load(file)
	last, isKnown := known.(parsedOutput)
	if !isKnown || last.text != text || last.failure != nil { // the caller adds to a failure
		last.text = text
		if trees, ok := c.blocks.Documents(file, text, blocks.ByNodes(asItIs)); ok {
			last.documents, last.failure = lists.Map(trees, func(tree map[string]any) *values.Node { return nodeOf(tree) }), nil
		} else {
			last.documents, last.failure = parseOutput(file, text)
		}
		c.outputs.Store(file, last)
	}
	return last.documents, last.failure
}

func asItIs(scalar *values.Node) any { return scalar }

// nodeOf takes a tree whose scalars are nodes.
func nodeOf(tree any) *values.Node {
	switch tree := tree.(type) {
	case map[string]any:
		node := &values.Node{Kind: values.Map, Fields: make(map[string]*values.Node, len(tree))}
		for name, field := range tree {
			node.Fields[name] = nodeOf(field)
		}
		return node
	case []any:
		return &values.Node{Kind: values.List, Items: lists.Map(tree, nodeOf)}
	}
	return tree.(*values.Node)
}

func parseOutput(file, text string) ([]*values.Node, *stop) {
	documents, err := values.ParseRendered(text)
	if err == nil {
		return slices.DeleteFunc(documents, (*values.Node).IsLeaf), nil
	}
	// The verdict is that of Helm's reader, which forgives a little more.
	for document := range strings.SplitSeq(text, "\n---") {
		if _, err := helmyaml.YAMLToJSON([]byte(document)); err != nil {
			return nil, &stop{file: file, message: "its output is not valid YAML", notYAML: true}
		}
	}
	return nil, nil
}
