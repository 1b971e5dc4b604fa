package buffer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/values"
)

// Edit puts a text in the place of a range.
type Edit struct {
	Range Range
	Text  string
}

var plainKey = regexp.MustCompile(`^\w[\w./-]*$`)

// Spell quotes a key's name where YAML needs that.
func Spell(name string) string {
	if plainKey.MatchString(name) && !values.IsBoolWord(name) {
		return name
	}
	return strconv.Quote(name)
}

// Rename gives the key at a place another name. It returns no edit if the map has that name already.
func (b *Buffer) Rename(at Place, name string) []Edit {
	_, rest := b.around(at)
	key := keyAtStart(rest)
	if e := b.EntryAt(at); key == "" || e != nil && e.Parent.Child(name) != nil {
		return nil
	}
	return []Edit{{Range{at, at.after(key)}, Spell(name)}}
}

// Remove takes out a key, and the maps that this empties: a key with nothing under it would delete its defaults.
// It returns no edit if more than the key would go.
func (b *Buffer) Remove(key *Entry) []Edit { return b.removeUpTo(key, nil) }

// anchor finds the definition of a YAML anchor, which later lines may need.
var anchor = regexp.MustCompile(`[\s\[{]&\w`)

func (b *Buffer) removeUpTo(key, kept *Entry) []Edit {
	for key.Parent != kept && key.Parent.Name != "" && key.Parent.opens && len(key.Parent.Children) == 1 {
		key = key.Parent
	}
	before, _ := b.around(key.Place)
	isShared := !key.Parent.opens || strings.TrimSpace(before) != ""
	emptiesItem := key.Parent != kept && key.Parent.IsItem() && len(key.Parent.Children) == 1
	if isShared || emptiesItem || slices.ContainsFunc(b.lines[key.Line-1:key.Last], anchor.MatchString) {
		return nil
	}
	return []Edit{{Range: Range{Place{key.Line, 1}, b.after(key.Last)}}}
}

// after is the start of the next line, or the end of the text.
func (b *Buffer) after(line int) Place {
	if line < len(b.lines) {
		return Place{line + 1, 1}
	}
	return Place{line, 1}.after(b.Line(line))
}

// Move puts a key at a path below one of the entries around it, and makes the maps on the way.
// It returns no edit if the place is taken, or lies in a value that is written on one line.
func (b *Buffer) Move(key, home *Entry, path values.Path) []Edit {
	for len(path) > 1 && home.Child(path[0]) != nil && home.Child(path[0]) != key {
		home, path = home.Child(path[0]), path[1:]
	}
	taken := home.Child(path[0])
	edits := b.removeUpTo(key, home)
	if taken != nil && taken != key || !home.opens || slices.ContainsFunc(home.Children, (*Entry).IsItem) || edits == nil {
		return nil
	}
	indent := home.Column + 1
	if len(home.Children) > 0 {
		indent = home.Children[0].Column - 1
	}
	var lines []string
	for _, name := range path[:len(path)-1] {
		lines = append(lines, strings.Repeat(" ", indent)+Spell(name)+":")
		indent += 2
	}
	lines = append(lines, b.shifted(key, path[len(path)-1], indent)...)
	at, gone := b.after(home.Last), edits[0].Range
	if at == gone.Start || at == gone.End {
		return []Edit{{gone, b.withLines(append(lines, ""))}}
	}
	if at.Column > 1 {
		lines = slices.Insert(lines, 0, "")
	}
	return append(edits, Edit{Range{at, at}, b.withLines(append(lines, ""))})
}

// shifted returns the lines of a key under another name and at another indentation.
func (b *Buffer) shifted(key *Entry, name string, indent int) []string {
	lines, margin := slices.Clone(b.lines[key.Line-1:key.Last]), strings.Repeat(" ", indent)
	for i, line := range lines {
		if line != "" {
			lines[i] = margin + line[min(key.Column-1, indentOf(line)):]
		}
	}
	rest := lines[0][indent:]
	lines[0] = margin + Spell(name) + rest[len(keyAtStart(rest)):]
	return lines
}
