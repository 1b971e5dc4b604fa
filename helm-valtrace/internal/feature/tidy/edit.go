package tidy

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Edit is a file without some of its lines.
type Edit struct {
	File *source.File
	// Gone holds the lines that go, counted from 0.
	Gone []bool

	lines []string
	// held are the lines of the values that stay, in which a # or a blank line may be content.
	held []bool
	// cut holds the leaves that went, which are fewer than were asked for if a line holds others too.
	cut map[*values.Node]bool
	// copied holds the lines of the chart's own files.
	copied map[string]bool
}

// newEdit cuts the wanted leaves out of a file, the maps that this empties,
// and the comments that came with them from the chart.
func newEdit(file *source.File, roots []*values.Node, wanted map[*values.Node]bool, copied map[string]bool) *Edit {
	e := &Edit{File: file, lines: file.Lines(), cut: map[*values.Node]bool{}, copied: copied}
	e.Gone, e.held = make([]bool, len(e.lines)), make([]bool, len(e.lines))
	for _, root := range roots {
		if e.isBlockMap(root) {
			e.cutBelow(root, wanted)
		}
	}
	if len(e.cut) > 0 {
		e.cutComments()
		e.cutBlanks()
	}
	return e
}

// from returns the text of a line from a column on, and whether only spaces come before.
func (e *Edit) from(line, column int) (rest string, first bool) {
	if line < 1 || line > len(e.lines) || column > len([]rune(e.lines[line-1])) {
		return "", false
	}
	runes := []rune(e.lines[line-1])
	return string(runes[column-1:]), strings.TrimSpace(string(runes[:column-1])) == ""
}

var flowStart = regexp.MustCompile(`^(?:!\S*\s+)?\{`)

// isBlockMap leaves out an anchored map too: what is cut from it is missing from its aliases.
func (e *Edit) isBlockMap(node *values.Node) bool {
	rest, _ := e.from(node.ValueAt.Line, node.ValueAt.Column)
	return !node.IsLeaf() && node.Anchor == "" && node.Origin.Via == "" && !flowStart.MatchString(rest)
}

func (e *Edit) cutBelow(parent *values.Node, wanted map[*values.Node]bool) {
	for _, node := range parent.Fields {
		if _, first := e.from(node.Origin.Line, node.Origin.Column); !first {
			continue
		}
		start := node.Origin.Line - 1
		whole := e.allWanted(node, wanted)
		if e.isBlockMap(node) {
			e.cutBelow(node, wanted)
			e.Gone[start] = e.Gone[start] || whole
			continue
		}
		for i, end := start, e.end(node); i <= end; i++ {
			e.Gone[i], e.held[i] = whole, !whole
		}
		if whole {
			e.cut[node] = true
			node.Walk(func(_ values.Path, below *values.Node) bool { e.cut[below] = true; return true })
		}
	}
}

func (e *Edit) allWanted(node *values.Node, wanted map[*values.Node]bool) bool {
	if node.DefinesAnchor() || node.Origin.Via != "" {
		return false
	}
	for _, field := range node.Fields {
		if !e.allWanted(field, wanted) {
			return false
		}
	}
	return (!node.IsLeaf() || wanted[node]) && !e.hasOwnComment(node)
}

// hasOwnComment reports whether cutting an entry would take a comment of the user's with it.
func (e *Edit) hasOwnComment(node *values.Node) bool {
	if node.Origin.Line == 0 {
		return false
	}
	last := node.Origin.Line - 1
	if node.IsLeaf() {
		last = e.end(node)
	}
	return slices.ContainsFunc(e.lines[node.Origin.Line-1:last+1], func(line string) bool {
		at := strings.LastIndex(" "+strings.ReplaceAll(line, "\t", " "), " #")
		return at >= 0 && !e.copied[strings.TrimSpace(line)] && !holdsText(node, strings.TrimRight(line[at:], `"',]} `))
	})
}

// end returns the last line of an entry: the last that is indented below its key,
// or is an item or a bracket level with it.
func (e *Edit) end(node *values.Node) int {
	last := node.Origin.Line - 1
	depth := node.Origin.Column - 1
	for i := last + 1; i < len(e.lines); i++ {
		text := strings.TrimSpace(e.lines[i])
		indent := len(e.lines[i]) - len(strings.TrimLeft(e.lines[i], " "))
		isItem := text == "-" || strings.HasPrefix(text, "- ")
		closesBracket := strings.HasPrefix(text, "]") || strings.HasPrefix(text, "}")
		switch {
		case text == "" || text[0] == '#' && (indent <= depth || !holdsText(node, text)):
		case indent > depth, indent == depth && (isItem || closesBracket):
			last = i
		default:
			return last
		}
	}
	return last
}

// holdsText tells a line of a block of text from a comment.
func holdsText(node *values.Node, line string) bool {
	return node.Contains(func(n *values.Node) bool { return strings.Contains(n.Text, line) })
}

// runs calls visit for each stretch of free lines that pass a test.
func (e *Edit) runs(test func(text string) bool, visit func(start, end int)) {
	for start := 0; start < len(e.lines); start++ {
		end := start
		for end < len(e.lines) && !e.Gone[end] && !e.held[end] && test(strings.TrimSpace(e.lines[end])) {
			end++
		}
		if end > start {
			visit(start, end)
		}
		start = end
	}
}

// cutComments cuts those that are word for word in the chart, unless they stand above a line that stays.
// One without a word, such as ##, could be anybody's, so it goes only if others do.
func (e *Edit) cutComments() {
	type lineRange struct{ start, end int }
	var blocks []lineRange
	hasWords := false
	e.runs(func(text string) bool { return strings.HasPrefix(text, "#") }, func(start, end int) {
		block := e.lines[start:end]
		attached := end < len(e.lines) && !e.Gone[end] && strings.TrimSpace(e.lines[end]) != ""
		own := slices.ContainsFunc(block, func(line string) bool { return !e.copied[strings.TrimSpace(line)] })
		if !attached && !own {
			blocks = append(blocks, lineRange{start, end})
			hasWords = hasWords || strings.ContainsFunc(strings.Join(block, ""), unicode.IsLetter)
		}
	})
	for _, block := range blocks {
		if hasWords {
			e.cutRange(block.start, block.end)
		}
	}
}

func (e *Edit) cutBlanks() {
	e.runs(func(text string) bool { return text == "" }, func(start, end int) {
		if start > 0 && e.Gone[start-1] && (end == len(e.lines) || e.Gone[end]) {
			e.cutRange(start, end)
		}
	})
}

func (e *Edit) cutRange(start, end int) {
	for i := start; i < end; i++ {
		e.Gone[i] = true
	}
}

// Data is the file without those lines. Every other byte is as it was.
func (e *Edit) Data() []byte {
	var text []byte
	for i, line := range strings.SplitAfter(e.File.Text(), "\n") {
		if !e.Gone[i] {
			text = append(text, line...)
		}
	}
	return e.File.Encode(text)
}
