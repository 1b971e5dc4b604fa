// Package blocks parses YAML that differs little from text that it has seen, as two renders of one template do.
// It keeps the parsed parts of the known text, which are its documents and their keys and list items at every depth,
// and parses only the others.
//
// Text is cut by its indentation alone. A wrong cut, such as one inside quotes or between an anchor and its alias,
// leaves a part that does not parse, and then the larger part is parsed whole.
package blocks

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Small is the size in bytes below which text is quicker to parse than to take apart.
const Small = 300

// Parser returns the values tree of one document, or nil if it cannot be read. Its scalars may be of any type.
type Parser func(text string) any

// Reader is safe for concurrent use.
type Reader struct {
	parse  Parser
	known  map[string]any
	learns bool
}

// Learn returns a reader for texts like this one.
func Learn(text string, parse Parser) *Reader {
	r := &Reader{parse: parse, known: map[string]any{}, learns: true}
	r.Documents(text)
	r.learns = false
	return r
}

// Documents returns the maps in a text, or false if it has to be parsed whole. They share parts, and must not change.
func (r *Reader) Documents(text string) (documents []map[string]any, ok bool) {
	if hasRareSyntax(text) {
		return nil, false
	}
	for _, part := range cutBefore(text, func(line string) bool { return line == "---\n" }) {
		part = strings.TrimPrefix(part, "---\n")
		if firstLine(part) == "" {
			continue
		}
		tree, ok := r.read(part).(map[string]any)
		if !ok || len(tree) == 0 {
			return nil, false
		}
		documents = append(documents, tree)
	}
	return documents, true
}

// hasRareSyntax finds the line ends, and the marks between documents, that only a real parser knows.
func hasRareSyntax(text string) bool {
	has := func(part string) bool { return strings.Contains(text, part) }
	startsALine := func(mark string) bool { return strings.HasPrefix(text, mark) || has("\n"+mark) }
	return slices.ContainsFunc([]string{"\r", "\u0085", "\u2028", "\u2029", "\ufeff"}, has) ||
		slices.ContainsFunc([]string{"...", "%"}, startsALine)
}

// read returns a map or a list, or nil for text that is anything else.
func (r *Reader) read(text string) any {
	if value, ok := r.known[text]; ok {
		return value
	}
	var value any
	if len(text) > Small {
		value = r.readParts(text)
	}
	if value == nil {
		value = r.whole(text)
	}
	if r.learns {
		r.known[text] = value
	}
	return value
}

func (r *Reader) whole(text string) any {
	if strings.HasPrefix(text, "---") || strings.Contains(text, "\n---") {
		return nil
	}
	// Some parsers stop without a word at a line that stands further out than the first.
	indent := indentOf(firstLine(text))
	for line := range strings.Lines(text) {
		if indentOf(line) < indent && firstLine(line) != "" {
			return nil
		}
	}
	switch tree := r.parse(text); tree.(type) {
	case map[string]any, []any:
		return tree
	}
	return nil
}

var plainKey = regexp.MustCompile(`^([A-Za-z][\w./-]{0,200}):[ \n]`)

func isItem(content string) bool { return strings.HasPrefix(content, "- ") }

func (r *Reader) readParts(text string) any {
	first := firstLine(text)
	indent := indentOf(first)
	isList := isItem(first[indent:])
	if !isList && !plainKey.MatchString(first[indent:]) {
		return nil
	}
	parts := cutBefore(text, func(line string) bool {
		if indentOf(line) != indent {
			return false
		}
		return isList && isItem(line[indent:]) || !isList && plainKey.MatchString(line[indent:])
	})
	if firstLine(parts[0]) == "" {
		parts = parts[1:]
	}
	switch {
	case len(parts) > 1 && isList:
		return r.joinItems(parts)
	case len(parts) > 1:
		return r.joinKeys(parts)
	case isList:
		return r.readItem(parts[0], indent)
	}
	return r.readKey(parts[0], indent)
}

func (r *Reader) joinItems(parts []string) any {
	var all []any
	for _, part := range parts {
		items, ok := r.read(part).([]any)
		if !ok {
			return nil
		}
		all = append(all, items...)
	}
	return all
}

func (r *Reader) joinKeys(parts []string) any {
	all := make(map[string]any, len(parts))
	for _, part := range parts {
		fields, ok := r.read(part).(map[string]any)
		wanted := len(all) + len(fields)
		maps.Copy(all, fields)
		if !ok || len(all) != wanted {
			return nil
		}
	}
	return all
}

// readItem reads one list item that is a map.
func (r *Reader) readItem(text string, indent int) any {
	rest := text[indent+len("- "):]
	if !plainKey.MatchString(rest) {
		return nil
	}
	if item := r.read(strings.Repeat(" ", indent+len("- ")) + rest); item != nil {
		return []any{item}
	}
	return nil
}

// readKey reads one key that has a map or a list on the lines below it.
func (r *Reader) readKey(text string, indent int) any {
	header, body, _ := strings.Cut(text, "\n")
	name, rest, _ := strings.Cut(header[indent:], ":")
	first := firstLine(body)
	below := indentOf(first)
	isMap := below > indent && plainKey.MatchString(first[below:])
	isList := below >= indent && isItem(first[below:])
	if strings.Trim(rest, " ") != "" || !isMap && !isList {
		return nil
	}
	// Some readers take a key such as on or null for something else than its text.
	if alone, _ := r.read(name + ": x\n").(map[string]any); alone[name] == nil {
		return nil
	}
	if value := r.read(body); value != nil {
		return map[string]any{name: value}
	}
	return nil
}

// cutBefore cuts text into parts, each but the first of which starts with a line that passes the test.
func cutBefore(text string, starts func(line string) bool) []string {
	var parts []string
	from, at := 0, 0
	for line := range strings.Lines(text) {
		if at > 0 && starts(line) {
			parts = append(parts, text[from:at])
			from = at
		}
		at += len(line)
	}
	return append(parts, text[from:])
}

// firstLine returns the first line that is neither empty nor a comment, or "".
func firstLine(text string) string {
	for line := range strings.Lines(text) {
		if content := line[indentOf(line):]; content != "" && content[0] != '\n' && content[0] != '#' {
			return line
		}
	}
	return ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
