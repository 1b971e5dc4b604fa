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
	// Indent is the number of columns that come before each line of Data, as in a block of text.
	Indent int
	// Fixed says that the lines of Data are not lines of the file, so that all of it stands at Origin.
	Fixed bool
}

// Span is the whole file, as one of the user's.
func (f *File) Span() Span { return Span{Data: f.Data, Origin: diag.InFile(f.Name)} }

// At is the place of a node that was parsed from the span.
func (s Span) At(node *yaml.Node) diag.Origin { return s.Place(node.Line, node.Column) }

// Place is where a line and a column of the span stand in its file.
func (s Span) Place(line, column int) diag.Origin {
	if s.Fixed {
		return s.Origin
	}
	return s.Origin.At(s.Origin.Line+line, s.Indent+column)
}

// Documents parses the first limit documents, or all if limit is negative, and returns their root nodes.
func (s Span) Documents(limit int) ([]*yaml.Node, error) {
	if err := s.CheckBulk(); err != nil {
		return nil, err
	}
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
