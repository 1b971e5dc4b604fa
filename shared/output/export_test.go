package output

import "io"

// NewPage is a page of a terminal of that width, or of a pipe for 0.
func NewPage(out io.Writer, width int) *Page { return &Page{out: out, width: width} }

// Stream writes where the page does.
func (p *Page) Stream() Stream { return Stream{out: p.out} }
