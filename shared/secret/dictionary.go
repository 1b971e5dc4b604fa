package secret

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	// minLength is the shortest secret that is looked for elsewhere; shorter ones would match everywhere.
	minLength = 4
	// A secret below wordLength counts only as a whole word: "test" is not in "latest".
	wordLength = 8
)

// span is a stretch of a text, in bytes.
type span struct{ start, end int }

// dictionary holds secrets by their first bytes, so that a search does not slow down as it grows.
type dictionary map[string][]string

func (d *dictionary) add(text string) {
	if *d == nil {
		*d = dictionary{}
	}
	if oneOf(strings.ToLower(text), "true false none") {
		return // a switch under a name such as auth
	}
	forms := []string{text}
	if len(text) >= minLength {
		forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(text)), url.QueryEscape(text))
	}
	// A message or an excerpt may quote one line of a longer secret.
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= wordLength || line == strings.TrimSpace(text) {
			forms = append(forms, line)
		}
	}
	for _, form := range forms {
		if len(form) >= minLength && !slices.Contains((*d)[form[:minLength]], form) {
			(*d)[form[:minLength]] = append((*d)[form[:minLength]], form)
		}
	}
}

// find returns where text holds a secret, in the clear or inside a run of base64.
func (d dictionary) find(text string) []span {
	if len(d) == 0 {
		return nil
	}
	spans := d.findPlain(text)
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && (isAlnum(text[end]) || text[end] == '+' || text[end] == '/') {
			end++
		}
		if end-start >= wordLength {
			if plain, err := base64.RawStdEncoding.DecodeString(text[start:end]); err == nil && len(d.findPlain(string(plain))) > 0 {
				spans = append(spans, span{start, len(text) - len(strings.TrimLeft(text[end:], "="))})
			}
		}
		start = end
	}
	return spans
}

func (d dictionary) findPlain(text string) []span {
	var spans []span
	for start := 0; start+minLength <= len(text); start++ {
		for _, secret := range d[text[start:start+minLength]] {
			end := start + len(secret)
			if !strings.HasPrefix(text[start:], secret) {
				continue
			}
			inWord := start > 0 && isAlnum(text[start-1]) || end < len(text) && isAlnum(text[end])
			if len(secret) >= wordLength || !inWord {
				spans = append(spans, span{start, end})
			}
		}
	}
	return spans
}

var quoted = regexp.MustCompile(`'[^'\n]{4,}'|"[^"\n]{4,}"`)

// findParts returns where a message quotes a good part of a secret, as a parser does with the word that it stumbled on.
func (d dictionary) findParts(text string) (spans []span) {
	for _, at := range quoted.FindAllStringIndex(text, -1) {
		part := text[at[0]+1 : at[1]-1]
		for _, secrets := range d {
			if slices.ContainsFunc(secrets, func(secret string) bool { return len(secret) <= 4*len(part) && strings.Contains(secret, part) }) {
				spans = append(spans, span{at[0] + 1, at[1] - 1})
			}
		}
	}
	return spans
}

func isAlnum(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// cover puts one mask over each group of overlapping spans.
func cover(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start])
			out.WriteString(Mask)
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}
