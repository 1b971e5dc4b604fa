package secret

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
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

// dictionary finds known secrets in any text, however a template or a library has spelled them.
type dictionary struct {
	secrets []string
	// spellings holds each secret in the forms that can be listed, and skeletons those that escaping may change.
	spellings, skeletons index
	// publicWords are the words of the target that hold a weak secret by chance.
	publicWords map[string]bool
	// public is the size of the text that they were taken from.
	public int
}

const slots = 1 << 12

// index holds texts by their first bytes, so that a search does not slow down as it grows.
type index struct {
	entries map[string][]string
	// starts spares most places of a text the map. It has a slot for many beginnings.
	starts *[slots]bool
}

func slotOf(text string) int { return (int(text[0])<<7 ^ int(text[1])<<4 ^ int(text[2])) % slots }

func newIndex() index { return index{map[string][]string{}, new([slots]bool)} }

func (x index) add(text string) {
	if len(text) >= minLength && !slices.Contains(x.entries[text[:minLength]], text) {
		x.entries[text[:minLength]] = append(x.entries[text[:minLength]], text)
		x.starts[slotOf(text)] = true
	}
}

func (x index) find(text string) (spans []span) {
	for start := 0; len(x.entries) > 0 && start+minLength <= len(text); start++ {
		if !x.starts[slotOf(text[start:])] {
			continue
		}
		for _, entry := range x.entries[text[start:start+minLength]] {
			if strings.HasPrefix(text[start:], entry) {
				spans = append(spans, span{start, start + len(entry)})
			}
		}
	}
	return spans
}

func newDictionary(secrets map[string]bool, public *publicText, names verdicts) dictionary {
	d := dictionary{spellings: newIndex(), skeletons: newIndex(), publicWords: map[string]bool{}, public: public.size()}
	for text := range secrets {
		if len(text) < minLength || isSwitch(text) {
			continue
		}
		if slices.Contains(public.names, text) || oneOf(text, "password secret token") {
			d.publicWords[text] = true
		}
		if isPlainWord(text) {
			for _, word := range public.wordsWith(text, names) {
				d.publicWords[word] = true
			}
		}
		d.add(text)
		d.spellings.add(base64.RawStdEncoding.EncodeToString([]byte(text)))
		d.spellings.add(base64.RawURLEncoding.EncodeToString([]byte(text)))
		// A message or an excerpt may quote one line of a longer secret.
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			switch isWhole := line == strings.TrimSpace(text); {
			case line == text || !isWhole && len(line) < wordLength:
			case !isWhole && strings.HasPrefix(line, "- ") && isPlainWord(line[len("- "):]):
				d.spellings.add(line) // without its space, an item of a list is the end of many a name
			default:
				d.add(line)
			}
		}
	}
	return d
}

func (d *dictionary) add(text string) {
	d.secrets = append(d.secrets, text)
	d.spellings.add(text)
	if len(text) >= wordLength && !isPlainWord(text) {
		d.spellings.add(strings.ToUpper(text))
		d.spellings.add(strings.ToLower(text))
	}
	switch bare := skeleton(unescaped(text).text); {
	case bare == text:
	case len(bare) >= wordLength:
		d.skeletons.add(bare)
	default:
		// So short a skeleton would match by chance, so the usual escapes are listed.
		quoted := strconv.Quote(text)
		d.spellings.add(quoted[1 : len(quoted)-1])
		d.spellings.add(strings.ReplaceAll(text, "'", "''"))
		d.spellings.add(strings.ReplaceAll(text, " ", "+"))
	}
}

// find returns where text holds a secret.
func (d dictionary) find(text string) []span {
	if len(d.spellings.entries) == 0 || len(text) < minLength {
		return nil
	}
	return d.findNested(text, maxEncodings)
}

// findNested looks at the text as it is, with its escapes undone, and inside up to depth layers of encoding.
func (d dictionary) findNested(text string, depth int) []span {
	spans := append(d.findSpelled(text), d.findEncoded(text, depth)...)
	if !strings.ContainsAny(text, escapeSigns+droppedSigns) {
		return spans
	}
	plain := unescaped(text)
	if plain.text != text {
		spans = append(spans, plain.original(d.findSpelled(plain.text))...)
		spans = append(spans, plain.original(d.findEncoded(plain.text, depth))...)
	}
	if len(d.skeletons.entries) > 0 {
		spans = append(spans, plain.fromSkeleton(d.skeletons.find(skeleton(plain.text)))...)
	}
	return spans
}

func (d dictionary) findSpelled(text string) (spans []span) {
	for _, found := range d.spellings.find(text) {
		secret, word := text[found.start:found.end], wholeWord(text, found)
		switch {
		case len(secret) < wordLength && word != found:
		case d.publicWords[text[word.start:word.end]]:
		case isPlainWord(secret):
			spans = append(spans, word) // the rest of the word would tell what is missing
		default:
			spans = append(spans, found)
		}
	}
	return spans
}

var quoted = regexp.MustCompile(`'[^'\n]{4,}'|"[^"\n]{4,}"`)

// findParts returns where a message quotes a good part of a secret, as a parser does with the word that it stumbled on.
func (d dictionary) findParts(text string) (spans []span) {
	if len(d.secrets) == 0 || !strings.ContainsAny(text, `'"`) {
		return nil
	}
	for _, at := range quoted.FindAllStringIndex(text, -1) {
		part := text[at[0]+1 : at[1]-1]
		holdsPart := func(secret string) bool { return len(secret) <= 4*len(part) && strings.Contains(secret, part) }
		if !d.publicWords[part] && slices.ContainsFunc(d.secrets, holdsPart) {
			spans = append(spans, span{at[0] + 1, at[1] - 1})
		}
	}
	return spans
}

func isAlnum(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// runEnd returns where the letters, digits and signs from start on end.
func runEnd(text string, start int, signs string) int {
	for start < len(text) && (isAlnum(text[start]) || strings.IndexByte(signs, text[start]) >= 0) {
		start++
	}
	return start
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
