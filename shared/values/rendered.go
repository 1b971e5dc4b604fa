package values

import (
	"sync"

	"kustz-valtrace/shared/source"
)

// ParseRendered reads text that a template has made, in which nobody is shown a range or a key that is given twice.
func ParseRendered(text string) ([]*Node, error) {
	documents, _, err := Dialect{onlyStarts: true}.Parse(source.Span{Data: []byte(text)})
	return documents, err
}

// Rendered is such a text, for several readers that would each parse it. The zero Rendered is empty.
type Rendered struct {
	text      string
	documents func() ([]*Node, error)
}

// NewRendered parses the text when it is first asked for.
func NewRendered(text string) Rendered {
	return Rendered{text, sync.OnceValues(func() ([]*Node, error) { return ParseRendered(text) })}
}

func (r Rendered) String() string { return r.text }

// Documents must not be changed.
func (r Rendered) Documents() ([]*Node, error) {
	if r.documents == nil {
		return nil, nil
	}
	return r.documents()
}
