package secret

import (
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Templates nest quote, toJson, toYaml, urlquery and html in any order, so a secret has too many spellings to list.
// The escapes are undone in the text that is searched instead.
const (
	escapeSigns = `\%&`
	// droppedSigns are those that quoting doubles, and that folding and indenting add.
	droppedSigns = "\\\"'+ \t\r\n"
	maxEscapings = 4
)

// A run of backslashes counts as one, because each round of quoting doubles them.
var escape = regexp.MustCompile(`^(?:\\+(?:u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|[nrt])` +
	`|%[[:xdigit:]]{2}|&(?:#\d{2,6}|#x[[:xdigit:]]{2,5}|amp|lt|gt|quot|apos);)`)

// findEscapes tries the pattern only where an escape can start, which is far quicker than searching with it.
func findEscapes(text string) (escapes []span) {
	const longestEscape = len("&#x1F511;")
	for done := 0; ; {
		skipped := strings.IndexAny(text[done:], escapeSigns)
		if skipped < 0 {
			return escapes
		}
		start := done + skipped
		backslashesEnd := len(text) - len(strings.TrimLeft(text[start:], `\`))
		done = max(backslashesEnd, start+1)
		if found := escape.FindString(text[start:min(backslashesEnd+longestEscape, len(text))]); found != "" {
			done = start + len(found)
			escapes = append(escapes, span{start, done})
		}
	}
}

// view is a text that was made from another.
type view struct {
	text string
	// from holds, for each byte, the stretch of the original that it stands for. It is nil for the original itself.
	from []span
}

func (v view) source(s span) span {
	if v.from == nil {
		return s
	}
	return span{v.from[s.start].start, v.from[s.end-1].end}
}

// original maps spans of the view back.
func (v view) original(spans []span) []span {
	for i, s := range spans {
		spans[i] = v.source(s)
	}
	return spans
}

func unescaped(text string) view {
	v := view{text: text}
	for range maxEscapings {
		escapes := findEscapes(v.text)
		if escapes == nil {
			break
		}
		v = v.replacing(escapes)
	}
	return v
}

func (v view) replacing(escapes []span) view {
	text, from := make([]byte, 0, len(v.text)), make([]span, 0, len(v.text))
	done := 0
	keepUntil := func(end int) {
		for ; done < end; done++ {
			text, from = append(text, v.text[done]), append(from, v.source(span{done, done + 1}))
		}
	}
	for _, at := range escapes {
		keepUntil(at.start)
		for _, b := range []byte(meaning(v.text[at.start:at.end])) {
			text, from = append(text, b), append(from, v.source(at))
		}
		done = at.end
	}
	keepUntil(len(v.text))
	return view{string(text), from}
}

// meaning returns what one escape stands for, or "" if it is not valid.
func meaning(escape string) (text string) {
	switch escape[0] {
	case '%':
		text, _ = url.PathUnescape(escape)
	case '&':
		text = html.UnescapeString(escape)
	default:
		text, _ = strconv.Unquote(`"\` + strings.TrimLeft(escape, `\`) + `"`)
	}
	return text
}

// skeleton leaves out the droppedSigns.
func skeleton(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if !isDropped(text[i]) {
			kept = append(kept, text[i])
		}
	}
	return string(kept)
}

func isDropped(c byte) bool {
	return c <= '\\' && !isAlnum(c) && strings.IndexByte(droppedSigns, c) >= 0
}

// fromSkeleton maps spans of the view's skeleton back to the original.
func (v view) fromSkeleton(spans []span) []span {
	if len(spans) == 0 {
		return nil
	}
	var from []span
	for i := range len(v.text) {
		if !isDropped(v.text[i]) {
			from = append(from, v.source(span{i, i + 1}))
		}
	}
	return view{from: from}.original(spans)
}
