package source

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v4"

	"kustz-valtrace/shared/diag"
)

// Span is a stretch of YAML text and the place where it starts.
type Span struct {
	Data []byte
	// Origin names the file. Its Line is the number of lines that come before Data.
	Origin diag.Origin
}

// Span is the whole file, as one of the user's.
func (f *File) Span() Span { return Span{Data: f.Data, Origin: diag.InFile(f.Name)} }

// At is the place of a node that was parsed from the span.
func (s Span) At(node *yaml.Node) diag.Origin {
	return s.Origin.At(s.Origin.Line+node.Line, node.Column)
}

// Documents parses the first limit documents, or all if limit is negative, and returns their root nodes.
func (s Span) Documents(limit int) ([]*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(s.Data))
	if err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	for len(roots) != limit {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, s.syntaxError(err)
		}
		roots = append(roots, document.Content[0])
	}
	return roots, nil
}

// CheckLimits refuses documents that are too deep or too big once their aliases are expanded.
// Call it before anything that follows aliases.
func (s Span) CheckLimits(roots ...*yaml.Node) error {
	count := 0
	var visit func(node *yaml.Node, depth int) *diag.Finding
	visit = func(node *yaml.Node, depth int) *diag.Finding {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		if count++; count > MaxNodes {
			return diag.Errorf(s.Origin.At(0, 0), "the file is over the limit of 2 million nodes, with its aliases expanded").
				Fix("split the file, or look for aliases that multiply each other")
		}
		if depth > MaxDepth && node.Kind != yaml.ScalarNode {
			return s.tooDeep(s.At(node))
		}
		for _, child := range node.Content {
			if finding := visit(child, depth+1); finding != nil {
				return finding
			}
		}
		return nil
	}
	for _, root := range roots {
		if finding := visit(root, 1); finding != nil {
			return finding.Under("limit", "")
		}
	}
	return nil
}

// tooDeep points at the file and not the line, which may be megabytes of brackets.
func (s Span) tooDeep(at diag.Origin) *diag.Finding {
	return diag.Errorf(s.Origin.At(0, 0), "the nesting at line %d is over the limit of %d levels", at.Line, MaxDepth).
		Fix("flatten it, or look for an anchor that contains its own alias")
}
