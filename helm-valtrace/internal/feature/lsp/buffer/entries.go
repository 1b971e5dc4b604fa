package buffer

import (
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/lists"
)

// Entry is a key that starts a line or an item, an item of a list, or a whole document.
// The keys inside a block of text count too, since that may hold values or a patch.
type Entry struct {
	Place
	// Name is "" for an item and for a document.
	Name string
	// Parent is nil for a document.
	Parent   *Entry
	Children []*Entry
	// Last is the last line that belongs to it.
	Last int
	// ID tells it from the others, and stays the same when lines are added around it.
	ID string

	// opens says that no value follows on its line, so that keys may stand below it.
	opens bool
	// isText says that a block of text follows, in which a # starts no comment.
	isText bool
}

// IsItem reports whether a dash starts the entry.
func (e *Entry) IsItem() bool { return e.Name == "" && e.Parent != nil }

// Child returns the key of that name, or nil.
func (e *Entry) Child(name string) *Entry {
	return lists.Find(e.Children, func(child *Entry) bool { return child.Name == name })
}

// holds reports whether a key or a dash at a column lies inside the entry. A dash may be level with its key.
func (e *Entry) holds(column int, isItem bool) bool {
	return e.Column < column || e.Column == column && isItem && e.Name != ""
}

// hasTextAt reports whether a column of the next line lies in a block of text, of this entry or of one around it.
func (e *Entry) hasTextAt(column int) bool {
	return e != nil && (e.isText && e.Column < column || e.Parent.hasTextAt(column))
}

func (b *Buffer) readEntries() {
	documents := 0
	current := b.add(&Entry{ID: "0", opens: true})
	for i, line := range b.lines {
		at := Place{i + 1, indentOf(line) + 1}
		rest := line[at.Column-1:]
		if rest == "" || rest[0] == '#' && !current.hasTextAt(at.Column) {
			continue
		}
		if strings.HasPrefix(line, "---") {
			documents++
			current = b.add(&Entry{Place: Place{Line: at.Line}, ID: strconv.Itoa(documents), opens: true})
			continue
		}
		for rest == "-" || strings.HasPrefix(rest, "- ") {
			current = b.enter(current, &Entry{Place: at, opens: true})
			width := 1 + indentOf(rest[1:])
			rest, at.Column = rest[width:], at.Column+width
		}
		if key := keyAtStart(rest); key != "" {
			sign := firstSign(rest[len(key)+1:])
			current = b.enter(current, &Entry{
				Place: at, Name: strings.Trim(key, `"'`), opens: sign == '#' || sign == '|', isText: sign == '|' || sign == '>',
			})
		}
		closes := strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, "}") // which may be level with its key
		for open := current; open != nil; open = open.Parent {
			if open.Line == at.Line || open.holds(at.Column, closes) {
				open.Last = at.Line
			}
		}
	}
}

func (b *Buffer) add(e *Entry) *Entry {
	b.entries = append(b.entries, e)
	return e
}

// enter puts an entry under the nearest one that holds it, from the one before it upwards.
func (b *Buffer) enter(parent, e *Entry) *Entry {
	for !parent.holds(e.Column, e.Name == "") {
		parent = parent.Parent
	}
	e.Parent, e.ID = parent, parent.ID+"\n"+e.Name
	if e.IsItem() {
		e.ID += "-" + strconv.Itoa(len(parent.Children))
	}
	parent.Children = append(parent.Children, e)
	return b.add(e)
}

// keyAtStart returns the key that starts a text, with its quotes, or "".
func keyAtStart(text string) string {
	if text == "" || strings.ContainsAny(text[:1], "{[#&*!|>") || strings.HasPrefix(text, "- ") {
		return ""
	}
	key, _, found := strings.Cut(text+" ", ": ")
	if text[0] == '"' || text[0] == '\'' {
		key = text[:strings.IndexByte(text[1:], text[0])+2]
		found = strings.HasPrefix(text[len(key):], ":")
	} else if strings.Contains(key, " #") || strings.ContainsAny(key, ",{}") {
		return ""
	}
	if !found {
		return ""
	}
	return key
}

// firstSign returns what starts the value after a colon, past its anchor and its tag. It is # if there is none.
func firstSign(text string) byte {
	for word := range strings.FieldsSeq(text) {
		if word[0] != '&' && word[0] != '!' {
			return word[0]
		}
	}
	return '#'
}

// EntryAt returns the key that starts at a place, or nil.
func (b *Buffer) EntryAt(p Place) *Entry {
	if key := b.KeyOn(p.Line); key != nil && key.Place == p {
		return key
	}
	return nil
}

// HasKeysIn reports whether this text has keys in the map that an entry of another version of it stands for.
func (b *Buffer) HasKeysIn(other *Entry) bool {
	return slices.ContainsFunc(b.entries, func(e *Entry) bool { return e.Name != "" && e.Parent.ID == other.ID })
}

// KeyOn returns the first key on a line, or nil.
func (b *Buffer) KeyOn(line int) *Entry {
	if e := b.lastUpTo(line); e.Line == line && e.Name != "" {
		return e
	}
	return nil
}

func (b *Buffer) lastUpTo(line int) *Entry {
	i, _ := slices.BinarySearchFunc(b.entries, line+1, func(e *Entry, line int) int { return e.Line - line })
	return b.entries[max(i-1, 0)]
}

// Slot is where a key is being typed.
type Slot struct {
	// In is the map that gets the key, in a text that has a stand-in there.
	In *Entry
	// Word is the part of the line that the key replaces.
	Word Range
	// HasColon says that the line has the rest of the entry already.
	HasColon bool
	// Filled is that text.
	Filled *Buffer
}

// standIn is the name of the key that fills a slot.
const standIn = "valtraceStandIn"

// SlotAt reports false where no key can stand, as in a value or a comment.
func (b *Buffer) SlotAt(p Place) (Slot, bool) {
	before, after := b.around(p)
	typed := strings.TrimLeft(before, " -")
	if strings.ContainsAny(typed, " :#{[\"'") || p.Line > len(b.lines) {
		return Slot{}, false
	}
	head := before[:len(before)-len(typed)]
	end := strings.IndexAny(after+" ", " :")
	lines := slices.Clone(b.lines)
	s := Slot{HasColon: strings.HasPrefix(after[end:], ":")}
	lines[p.Line-1] = head + standIn + ": {}"
	if s.HasColon {
		lines[p.Line-1] = head + standIn + after[end:]
	}
	s.Filled = New(b.withLines(lines))
	s.Word.Start = Place{p.Line, len(head) + 1}
	s.Word.End = s.Word.Start.after(typed + after[:end])
	key := s.Filled.EntryAt(s.Word.Start)
	if key == nil {
		return Slot{}, false
	}
	s.In = key.Parent
	return s, s.In.opens
}
