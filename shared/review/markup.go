package review

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"kustz-valtrace/shared/output"
)

// code spells the user's text as Markdown code, in which a forge makes no link, mention or tag.
func code(text string) string {
	text = output.Escape(text)
	if text == "" {
		return ""
	}
	if !strings.ContainsAny(text, "`|") && !strings.Contains(text, "##") && strings.TrimSpace(text) == text {
		return "`" + text + "`"
	}
	return htmlCode(text)
}

// htmlCode is code for text that would end a span or a table's cell, and for where Markdown is not read.
func htmlCode(text string) string {
	var out strings.Builder
	for _, r := range output.Escape(text) {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -/.,()", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "&#%d;", r)
		}
	}
	return "<code>" + out.String() + "</code>"
}

var (
	plainWord = regexp.MustCompile(`^(?:\pL+(?:['-]\pL+)*|\d{1,6}|→|)$`)
	// wordParts parts a word from the punctuation of the sentence around it.
	wordParts = regexp.MustCompile(`^(\(?)(.*?)(\)?[,.;:?]?)$`)
)

// prose spells a message, in which the user's text may stand anywhere. Whatever is not a plain word becomes code.
func prose(text string) string { return spellWords(text, code) }

// htmlProse is prose for where Markdown is not read.
func htmlProse(text string) string { return spellWords(text, htmlCode) }

func spellWords(text string, spell func(string) string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if parts := wordParts.FindStringSubmatch(word); !plainWord.MatchString(parts[2]) {
			words[i] = parts[1] + spell(parts[2]) + parts[3]
		}
	}
	return strings.Join(words, " ")
}

// diffBlock fences lines that each start with their sign, so that none can end the fence.
func diffBlock(lines []string) string {
	var out strings.Builder
	out.WriteString("```diff\n")
	for _, line := range lines {
		sign := line[:1]
		if sign == " " {
			sign = "\u00a0" // a fence may be indented by plain spaces
		}
		out.WriteString(sign + output.Escape(line[1:]) + "\n")
	}
	return out.String() + "```\n"
}
