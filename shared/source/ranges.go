package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"kustz-valtrace/shared/diag"
)

// Ranges finds where the nodes of a span end. The parser tells only where they start.
type Ranges struct {
	span       Span
	text       []rune
	lineStarts []int
	// long holds the ends that took long to find, because aliases ask for them again.
	long map[*yaml.Node]int
}

// Ranges prepares the span's text for any number of its nodes.
func (s Span) Ranges() *Ranges {
	r := &Ranges{span: s, text: []rune(Decode(s.Data)), lineStarts: []int{0}, long: map[*yaml.Node]int{}}
	for i, char := range r.text {
		if isBreak(char) && (char != '\r' || r.at(i+1) != '\n') {
			r.lineStarts = append(r.lineStarts, i+1)
		}
	}
	return r
}

// Of is the place that reaches from the start of one node to the end of another, as from a key to its value.
func (r *Ranges) Of(first, last *yaml.Node) diag.Origin {
	origin := r.span.At(first)
	if r.span.Fixed {
		return origin
	}
	end := r.end(last)
	line := last.Line
	if line < 1 || line >= len(r.lineStarts) || end >= r.lineStarts[line] {
		line, _ = slices.BinarySearch(r.lineStarts, end+1)
	}
	origin.EndLine = int32(r.span.Origin.Line + line)
	origin.EndColumn = int32(r.span.Indent + end - r.lineStarts[line-1] + 1)
	return origin
}

func (r *Ranges) start(node *yaml.Node) int {
	return r.lineStarts[max(0, min(node.Line, len(r.lineStarts))-1)] + max(0, node.Column-1)
}

func (r *Ranges) end(node *yaml.Node) int {
	if end, ok := r.long[node]; ok {
		return end
	}
	start := r.start(node)
	end := r.scan(node, start)
	if end-start > 200 {
		r.long[node] = end
	}
	return end
}

func (r *Ranges) scan(node *yaml.Node, i int) int {
	switch {
	case node.Kind == yaml.AliasNode:
		return i + len("*") + utf8.RuneCountInString(node.Value)
	case node.Kind == yaml.ScalarNode && node.Value == "" && node.Style&^yaml.TaggedStyle == 0:
		return i
	case node.Kind == yaml.ScalarNode:
		return r.scalarEnd(node, r.afterProperties(i))
	}
	i = r.afterProperties(i)
	inBrackets := node.Style&yaml.FlowStyle != 0 && strings.ContainsRune("[{", r.at(i))
	if len(node.Content) > 0 {
		i = r.end(node.Content[len(node.Content)-1])
	}
	if !inBrackets {
		return i
	}
	for i < len(r.text) && !strings.ContainsRune("]}", r.at(i)) {
		i = r.nextToken(i + 1)
	}
	return i + 1
}

func (r *Ranges) scalarEnd(node *yaml.Node, i int) int {
	switch {
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return r.quotedEnd(i)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		i = r.skipUntil(i, isBreak)
	case !strings.ContainsAny(node.Value, " \n"):
		return i + utf8.RuneCountInString(node.Value)
	}
	// Without quotes there are no escapes, so only the white space differs from the value.
	for _, char := range node.Value {
		if !unicode.IsSpace(char) {
			i = r.skipUntil(i, isVisible) + 1
		}
	}
	return i
}

func (r *Ranges) quotedEnd(i int) int {
	quote := r.at(i)
	for i++; i < len(r.text); i++ {
		switch char := r.text[i]; {
		case quote == '"' && char == '\\', quote == '\'' && char == quote && r.at(i+1) == quote:
			i++
		case char == quote:
			return i + 1
		}
	}
	return i
}

// afterProperties skips a node's anchor and its tag.
func (r *Ranges) afterProperties(i int) int {
	for r.at(i) == '&' || r.at(i) == '!' {
		i = r.nextToken(r.skipUntil(i, unicode.IsSpace))
	}
	return i
}

// nextToken skips white space and comments.
func (r *Ranges) nextToken(i int) int {
	for i = r.skipUntil(i, isVisible); r.at(i) == '#'; {
		i = r.skipUntil(r.skipUntil(i, isBreak), isVisible)
	}
	return i
}

func (r *Ranges) skipUntil(i int, stop func(rune) bool) int {
	for i < len(r.text) && !stop(r.text[i]) {
		i++
	}
	return i
}

func (r *Ranges) at(i int) rune {
	if i < len(r.text) {
		return r.text[i]
	}
	return 0
}

func isVisible(char rune) bool { return !unicode.IsSpace(char) }

func isBreak(char rune) bool {
	return char == '\n' || char == '\r' || char == '\u0085' || char == '\u2028' || char == '\u2029'
}

// Offsets returns where a node starts and ends in the decoded text, counted in characters. A scalar starts after
// its anchor and its tag.
func (r *Ranges) Offsets(node *yaml.Node) (start, end int) {
	start = r.start(node)
	if node.Kind == yaml.ScalarNode {
		start = r.afterProperties(start)
	}
	return start, max(start, r.end(node))
}
