package output

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A CI runner obeys commands that it finds in a job's output. GitHub's takes ::name::data at the start of a line, after
// any white space, and ##[name]data anywhere in one. Azure's takes ##vso[name]data anywhere.

// Defuse spells one sign of each workflow command as \uXXXX, which means the same in JSON and in YAML's double quotes.
func Defuse(text string) string {
	var out strings.Builder
	done := 0
	for at := range len(text) {
		rest, found := "", false
		switch text[at] {
		case '#':
			rest, found = bracketCommand(text[at+1:])
		case ':':
			if strings.HasPrefix(text[at+1:], " ") { // as after most keys
				continue
			}
			rest, found = colonCommand(text[:at], text[at+1:])
		}
		if sign := len(text) - len(rest); found && sign >= done {
			fmt.Fprintf(&out, `%s\u%04x`, text[done:sign], text[sign])
			done = sign + 1
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func holdsCommand(text string) bool { return Defuse(text) != text }

// bracketCommand takes the text after a #, and returns it from the command's bracket on.
func bracketCommand(after string) (rest string, found bool) {
	rest, found = strings.CutPrefix(skipIgnorable(after), "#")
	rest = strings.TrimPrefix(skipIgnorable(rest), "vso")
	return rest, found && strings.HasPrefix(rest, "[")
}

// colonCommand takes the text around a colon, and returns it from the command's second colon on.
func colonCommand(before, after string) (rest string, found bool) {
	rest = skipIgnorable(after)
	if !strings.HasPrefix(rest, ":") {
		return rest, false
	}
	before = strings.TrimRightFunc(before, func(r rune) bool { return r != '\n' && (unicode.IsSpace(r) || ignorable(r)) })
	if before != "" && !strings.HasSuffix(before, "\n") {
		return rest, false
	}
	// A name must follow, and end: the ::1 of a hosts file is no command.
	line, _, _ := strings.Cut(rest[1:], "\n")
	return rest, !strings.HasPrefix(line, " ") && strings.Contains(line, ":")
}

// ignorable errs on the safe side. GitHub's runner compares text by locale, which passes over joiners and the like.
func ignorable(r rune) bool { return r >= utf8.RuneSelf }

func skipIgnorable(text string) string { return strings.TrimLeftFunc(text, ignorable) }
