package secret

import (
	_ "embed" // for ownWords
	"slices"
	"strings"
)

// ownWords are the words of the plugins' messages, one on each line. make docs rewrites them.
//
//go:embed words.txt
var ownWords string

// withoutOwnWords spares a password such as "password" in a message, where the gap would spell it out.
func withoutOwnWords(text string, spans []span) []span {
	return slices.DeleteFunc(spans, func(found span) bool { return isOwnWord(text, found) })
}

func isOwnWord(text string, found span) bool {
	word := wholeWord(text, found)
	return strings.Contains(ownWords, "\n"+strings.ToLower(text[word.start:word.end])+"\n")
}
