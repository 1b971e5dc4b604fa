package output

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/fatih/color"
)

// Style is the role of a piece of text.
type Style int

// The styles.
const (
	Plain Style = iota
	Bold
	Faint
	Red
	Green
	Yellow
	Cyan
)

// Page lays text out on a stream. It masks nothing: the only way to get one is to be called by Write,
// with a report that is masked already. The first error in writing is kept, and Write returns it.
type Page struct {
	out   io.Writer
	width int
	color bool
	// margin starts each line.
	margin string
	// links is nil unless the terminal has links.
	links *linker
	err   error
}

// Width is the terminal's, or 0 for a pipe or a file.
func (p *Page) Width() int { return p.width }

// Linef prints one line of prose, which a terminal gets broken at word ends.
func (p *Page) Linef(style Style, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	p.Prose(hangOf(text), Cell{Text: text, Style: style})
}

// Blank prints an empty line.
func (p *Page) Blank() { p.write("\n") }

// Indent moves all that body prints two columns to the right.
func (p *Page) Indent(body func()) {
	margin, width := p.margin, p.width
	p.margin += "  "
	if p.width > 0 {
		p.width = max(1, width-2)
	}
	body()
	p.margin, p.width = margin, width
}

// Markup prints whole lines of YAML, Markdown or HTML, in which the caller has escaped the user's text.
func (p *Page) Markup(text string) { p.write(text) }

// Fail makes Write return an error.
func (p *Page) Fail(err error) { p.err = cmp.Or(p.err, err) }

// write takes whole lines, or it could not tell where a workflow command starts.
func (p *Page) write(text string) {
	text = Defuse(text)
	if p.links != nil {
		text = p.links.link(text)
	}
	if p.margin == "" {
		p.writeRaw(text)
		return
	}
	for line := range strings.Lines(text) {
		if line != "\n" {
			line = p.margin + line
		}
		p.writeRaw(line)
	}
}

func (p *Page) writeRaw(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.out, text)
	}
}

func (p *Page) paint(style Style, text string) string {
	if !p.color || style == Plain || text == "" {
		return text
	}
	brush := color.New([...]color.Attribute{
		Bold: color.Bold, Faint: color.Faint,
		Red: color.FgRed, Green: color.FgGreen, Yellow: color.FgYellow, Cyan: color.FgCyan,
	}[style])
	brush.EnableColor()
	return brush.Sprint(text)
}

// Escape spells out whatever could move the cursor, change the colour or reorder the line.
func Escape(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if strconv.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Count returns "1 key" or "2 keys".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
