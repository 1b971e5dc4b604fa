// Package output holds the writers: tables, annotated YAML, JSON, SARIF, diffs and findings.
// A writer takes only a secret.Redacted report, and what it prints is safe to send to a terminal or a CI log.
package output

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"kustz-valtrace/shared/secret"
)

// ColorMode says when to use colour.
type ColorMode string

// The values of --color.
const (
	ColorAuto   ColorMode = "auto"
	ColorAlways ColorMode = "always"
	ColorNever  ColorMode = "never"
)

// Stream is standard output or standard error. It keeps its io.Writer to itself, so that no text can go round Write.
type Stream struct {
	// Dir is where the names of files start, for their links. It is "" for the working folder.
	Dir string
	// Pager, if it has a command, shows what is taller than the terminal.
	Pager Pager
	// Status makes way for all that is printed. It may be nil.
	Status *StatusLine
	// Echo, if set, gets a copy of all that is printed.
	Echo func(Printed)

	out           io.Writer
	width, height int
	color, links  bool
}

// NewStream returns a stream that suits out.
func NewStream(out io.Writer, mode ColorMode) Stream {
	s := Stream{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.width, s.height, _ = term.GetSize(int(file.Fd()))
		if s.width <= 0 {
			s.width = 80
		}
	}
	auto := s.IsTerminal() && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	s.color = mode == ColorAlways || mode == ColorAuto && auto
	s.links = s.IsTerminal() && s.color && hasLinks(os.Getenv)
	return s
}

// IsTerminal reports whether a person is watching.
func (s Stream) IsTerminal() bool { return s.width > 0 }

// Width is the terminal's, or 0 for a pipe or a file.
func (s Stream) Width() int { return s.width }

func (s Stream) page() *Page { return &Page{out: s.out, width: s.width, color: s.color} }

// Format is one way to print one kind of report.
type Format[Report any] struct {
	// Name is the value of --output.
	Name  string
	Print func(Report, *Page)
}

// Write prints a report.
func Write[Report any](s Stream, format Format[Report], report secret.Redacted[Report]) error {
	return s.paged(func(page *Page) {
		if s.links && format.IsForPeople() {
			page.links = newLinker(s.Dir)
		}
		format.Print(report.Report(), page)
	})
}

// IsForPeople reports whether a person would read this format in a terminal.
func (f Format[Report]) IsForPeople() bool {
	return !slices.Contains([]string{"json", "sarif", "github", "markdown", "html"}, f.Name)
}

// paged prints through the pager what does not fit the terminal.
func (s Stream) paged(body func(*Page)) error {
	defer s.Status.Hide()()
	page := s.page()
	isPaged := s.height > 0 && s.Pager.Command != ""
	if !isPaged && s.Echo == nil {
		body(page)
		return page.err
	}
	var text strings.Builder
	page.out = &text
	body(page)
	if s.Echo != nil {
		s.Echo(Printed(text.String()))
	}
	if isPaged && strings.Count(text.String(), "\n") >= s.height && s.Pager.show(text.String(), s.out) {
		return page.err
	}
	_, err := io.WriteString(s.out, text.String())
	return cmp.Or(page.err, err)
}

// Printed is text that has passed through a stream, and so is masked and laid out.
type Printed string

// Reprint prints what a stream of the same width has echoed.
func (s Stream) Reprint(text Printed) error {
	return s.paged(func(page *Page) { page.writeRaw(string(text)) })
}

// Prompt prints a question, and leaves the cursor behind it.
func (s Stream) Prompt(question secret.Redacted[string]) error {
	page := s.page()
	page.write(Escape(question.Report()))
	return page.err
}

// Product prints what a command exists to make, such as the manifests of kustz build. It is the one output
// that is not masked. Text that holds a workflow command is spelled another way, as YAML with the same data.
func (s Stream) Product(text string) error {
	if holdsCommand(text) {
		var err error
		if text, _, err = requote(text, nil); err != nil {
			return err
		}
	}
	return s.paged(func(page *Page) { page.write(text) })
}
