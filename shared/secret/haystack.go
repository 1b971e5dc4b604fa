package secret

import (
	"cmp"
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// haystack is rendered text in which values are looked for.
type haystack struct {
	plain string
	// bare is the same without escapes, quotes and spaces, which templates add.
	bare string
}

var base64Run = lazily(`[A-Za-z0-9+/]{8,}`)

func newHaystack(texts []string) haystack {
	plain := strings.Join(texts, "\n")
	for _, run := range base64Run().FindAllString(plain, -1) {
		if decoded, err := base64.RawStdEncoding.DecodeString(run); err == nil && utf8.Valid(decoded) {
			texts = append(texts, string(decoded))
		}
	}
	plain = strings.Join(texts, "\n")
	return haystack{plain, skeleton(unescaped(plain).text)}
}

// holds looks for a value as whole words. Of several lines, which a template may indent and fill in, it takes the
// longest that is plain text.
func (h haystack) holds(text string) bool {
	longest := ""
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) > len(longest) && !strings.Contains(line, "{{") {
			longest = line
		}
	}
	text = cmp.Or(longest, text)
	for from := 0; text != ""; {
		at := strings.Index(h.plain[from:], text)
		if at < 0 {
			break
		}
		found := span{from + at, from + at + len(text)}
		if len(text) >= wordLength || wholeWord(h.plain, found) == found {
			return true
		}
		from = found.end
	}
	bare := skeleton(unescaped(text).text)
	return len(bare) >= wordLength && strings.Contains(h.bare, bare)
}
