package lint

import (
	"slices"
	"strings"
	"unicode"

	"kustz-valtrace/shared/diag"
)

// maxLooseNames bounds the maps that are searched for a loose likeness, which compares a key with every name.
const maxLooseNames = 300

// dictionary holds the names that a chart knows in one map.
type dictionary struct {
	names []string
	has   map[string]bool
	// byStub finds a name by its plain spelling, and by that spelling less any one letter.
	byStub map[string][]string
}

func newDictionary(names []string) *dictionary {
	d := &dictionary{has: map[string]bool{}}
	for _, name := range names {
		if !d.has[name] {
			d.has[name] = true
			d.names = append(d.names, name)
		}
	}
	return d
}

// slipOf returns the name that word is one slip of the fingers away from, or that it spells in another style.
func (d *dictionary) slipOf(word string) (string, bool) {
	if d.byStub == nil {
		d.byStub = map[string][]string{}
		for _, name := range d.names {
			for _, stub := range stubs(diag.PlainSpelling(name)) {
				d.byStub[stub] = append(d.byStub[stub], name)
			}
		}
	}
	typed := diag.PlainSpelling(word)
	for _, stub := range stubs(typed) {
		isMeant := func(name string) bool { return isSlip(typed, diag.PlainSpelling(name)) }
		if i := slices.IndexFunc(d.byStub[stub], isMeant); i >= 0 {
			return d.byStub[stub][i], true
		}
	}
	return "", false
}

// nearest allows more than slipOf, and so suits only a key that is known to be wrong.
func (d *dictionary) nearest(word string) (string, bool) {
	if name, ok := d.slipOf(word); ok || len(d.names) > maxLooseNames {
		return name, ok
	}
	if name, ok := diag.Nearest(word, d.names); ok {
		return name, true
	}
	// A unit is easily left off, as in interval for intervalSeconds.
	longer := slices.DeleteFunc(slices.Clone(d.names), func(name string) bool { return !startsWithWord(name, word) })
	if len(longer) != 1 {
		return "", false
	}
	return longer[0], true
}

func startsWithWord(name, word string) bool {
	rest, starts := strings.CutPrefix(name, word)
	return starts && rest != "" && (rest[0] == '_' || unicode.IsUpper(rune(rest[0])))
}

// stubs lists a word, and the word less each of its letters. Two words that are one slip apart share a stub.
func stubs(word string) []string {
	const longest = 100
	all := []string{word}
	for i := range min(len(word), longest) {
		all = append(all, word[:i]+word[i+1:])
	}
	return all
}

// isSlip reports whether typed is meant with one letter added, dropped, changed, or swapped with the next.
// Names that differ in a digit are a series, as node1 and node2 are.
func isSlip(typed, meant string) bool {
	const shortest = 3
	if len(meant) < shortest {
		return typed == meant
	}
	for typed != "" && meant != "" && typed[0] == meant[0] {
		typed, meant = typed[1:], meant[1:]
	}
	for typed != "" && meant != "" && typed[len(typed)-1] == meant[len(meant)-1] {
		typed, meant = typed[:len(typed)-1], meant[:len(meant)-1]
	}
	isSwapped := len(typed) == 2 && len(meant) == 2 && typed[0] == meant[1] && typed[1] == meant[0]
	return (isSwapped || len(typed) <= 1 && len(meant) <= 1) && !strings.ContainsFunc(typed+meant, unicode.IsDigit)
}
