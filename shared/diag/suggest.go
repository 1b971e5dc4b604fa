package diag

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice that word is most likely a slip for, if one is near enough.
// Letter case is free, and among equals the first choice wins.
func Nearest(word string, choices []string) (string, bool) {
	// Two swapped letters are two edits, which short words cannot afford.
	best := ""
	limit := min(3, max(1, (len(word)+2)/3))
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		if distance <= limit && distance < len(word) {
			best, limit = choice, distance-1
		}
	}
	return best, best != ""
}

// Suggest replaces the hint if word is a slip for one of the choices.
func (f *Finding) Suggest(word string, choices []string) *Finding {
	if near, ok := Nearest(word, choices); ok {
		f.Fix("did you mean %s?", near)
	}
	return f
}

// PlainSpelling is the same for logLevel, log_level and LOG-LEVEL.
func PlainSpelling(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Swapped finds the name that differs by two neighbouring letters, which is too far for Nearest in a short word.
func Swapped(name string, known ...string) string {
	for i := 1; i < len(name); i++ {
		swapped := name[:i-1] + name[i:i+1] + name[i-1:i] + name[i+1:]
		if slices.Contains(known, swapped) {
			return swapped
		}
	}
	return ""
}
