package source

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"kustz-valtrace/shared/diag"
)

// syntaxError turns the parser's complaint into the place that the user must edit, and the fix.
func (s Span) syntaxError(err error) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return diag.Errorf(s.Origin.At(0, 0), "invalid YAML: %v", err).Under(diag.RuleSyntax, "")
	}
	lines := (&File{Data: s.Data}).Lines()
	mark, message := load.Mark, load.Message
	pasted := firstNoBreakSpace(lines)
	conflict := 1 + slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "<<<<<<< ") })
	line := ""
	if mark.Line >= 1 && mark.Line <= len(lines) {
		line = lines[mark.Line-1]
	}
	hint := "check the indentation, and quote a value that holds YAML's own signs, such as : # [ {"
	// The parser has one error type, so its message is the only way to tell the causes apart.
	switch {
	case conflict > 0:
		mark = yaml.Mark{Line: conflict, Column: 1}
		message, hint = "these are the markers of a merge conflict", "resolve the conflict, and remove its markers"
	case load.Stage == yaml.ReaderStage:
		mark = firstUnreadable(lines)
		message, hint = "the file holds a byte that is not printable UTF-8", "save the file as UTF-8 text"
	case strings.HasPrefix(message, "exceeded max depth"):
		return s.tooDeep(s.Origin.At(s.Origin.Line+mark.Line, 0))
	case strings.HasPrefix(message, "unknown anchor"):
		// The name is left out: it may be a password that starts with a star.
		message = "this alias names no anchor"
		hint = "quote a value that starts with *; where a report printed *masked, put the real value back"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		message, hint = "a tab is used to indent", "indent with spaces"
	case strings.HasPrefix(line, "```"):
		message, hint = "this is a Markdown fence", "remove the lines that start with ```"
	case pasted.Line > 0 && pasted.Line <= mark.Line:
		mark = pasted
		message = "a no-break space stands where YAML needs a space"
		hint = "type the space again; such ones come with text copied from a web page"
	case strings.Contains(load.ContextMsg, "quoted scalar") && strings.Contains(message, "unexpected"):
		mark, message, hint = load.ContextMark, "this quote is never closed", "close the quote"
	case strings.Contains(message, "escape"):
		hint = `inside double quotes, write a backslash as \\, or use single quotes`
	case strings.Contains(load.ContextMsg, "flow sequence"), strings.Contains(load.ContextMsg, "flow mapping"):
		mark, hint = load.ContextMark, "close this bracket, or quote the value if it is text"
	case strings.Contains(load.ContextMsg, "simple key"):
		mark, hint = load.ContextMark, "write key: value, with a space after the colon"
	}
	at := s.Origin.At(0, 0)
	if mark.Line > 0 {
		at = s.Place(mark.Line, mark.Column)
	}
	return diag.Errorf(at, "invalid YAML: %s", message).Under(diag.RuleSyntax, "").Fix("%s", hint)
}

// noBreakSpace matches one in the indentation, or after a dash or a key.
var noBreakSpace = regexp.MustCompile(`^[ -]*([\w./-]+:)?\x{a0}`)

func firstNoBreakSpace(lines []string) yaml.Mark {
	for i, line := range lines {
		if found := noBreakSpace.FindString(line); found != "" {
			return yaml.Mark{Line: i + 1, Column: utf8.RuneCountInString(found)}
		}
	}
	return yaml.Mark{}
}

// firstUnreadable finds what the parser refused without saying where.
func firstUnreadable(lines []string) yaml.Mark {
	for i, line := range lines {
		at := strings.IndexFunc(line, func(r rune) bool {
			return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r)
		})
		if at >= 0 {
			return yaml.Mark{Line: i + 1, Column: utf8.RuneCountInString(line[:at]) + 1}
		}
	}
	return yaml.Mark{}
}
