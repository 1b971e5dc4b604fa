package promote

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// editor changes one stretch of a YAML text. Its caller reads the result again, and refuses one that is wrong.
type editor struct {
	text    []rune
	ranges  *source.Ranges
	newline string
}

// setImage returns a file's content with an image at a key, which it adds if need be. No other byte changes.
func setImage(file *source.File, key values.Path, image string) ([]byte, error) {
	roots, err := file.Span().Documents(1)
	if err != nil {
		return nil, err
	}
	e := editor{text: []rune(file.Text()), ranges: file.Span().Ranges(), newline: "\n"}
	if strings.Contains(file.Text(), "\r\n") {
		e.newline = "\r\n"
	}
	if len(roots) == 0 || roots[0].Kind == yaml.ScalarNode { // nothing but comments
		return file.Encode([]byte(e.addLines(len(e.text), "", blockOf(key, 0, image)))), nil
	}
	node, depth := roots[0], 0
	for ; depth < len(key); depth++ {
		below := child(node, key[depth])
		if below == nil {
			break
		}
		node = below
	}
	if depth == len(key) {
		return file.Encode([]byte(e.replace(node, image))), nil
	}
	return file.Encode([]byte(e.add(node, key, depth, image))), nil
}

// child finds a field in any letter case, or an entry of a named list in either of its forms.
func child(node *yaml.Node, name string) *yaml.Node {
	var found *yaml.Node
	for i, item := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			if own := child(item, "name"); own != nil && own.Value == name {
				found = item
			}
		case i%2 == 0 && strings.EqualFold(item.Value, name):
			found = node.Content[i+1]
		}
	}
	if found != nil && found.Kind == yaml.AliasNode {
		return found.Alias
	}
	return found
}

func (e editor) splice(start, end int, text string) string {
	return string(e.text[:start]) + text + string(e.text[end:])
}

// replace keeps the value's quotes.
func (e editor) replace(node *yaml.Node, image string) string {
	start, end := e.ranges.Offsets(node)
	written := string(e.text[start:end])
	at := strings.LastIndex(written, node.Value)
	if at < 0 || node.Style&^yaml.TaggedStyle == 0 || !plain.MatchString(image) {
		return e.splice(start, end, scalar(image))
	}
	return e.splice(start, end, written[:at]+image+written[at+len(node.Value):])
}

// add puts the rest of a key, from depth on, into a map or a list.
func (e editor) add(node *yaml.Node, key values.Path, depth int, image string) string {
	_, end := e.ranges.Offsets(node)
	if node.Style&yaml.FlowStyle != 0 {
		text := flowOf(key[depth:], image)
		if node.Kind == yaml.SequenceNode {
			text = "{name: " + scalar(key[depth]) + ", " + flowOf(key[depth+1:], image) + "}"
		}
		if len(node.Content) == 0 {
			return e.splice(end-1, end-1, text)
		}
		_, end = e.ranges.Offsets(node.Content[len(node.Content)-1])
		return e.splice(end, end, ", "+text)
	}
	if len(node.Content) == 0 {
		return string(e.text)
	}
	first, lines := node.Content[0], blockOf(key, depth, image)
	indent := first.Column - 1
	if node.Kind == yaml.SequenceNode { // that of the dash
		start, _ := e.ranges.Offsets(first)
		indent = max(0, slices.Index(e.text[start-indent:start], '-'))
	} else if depth == 1 && spec.ListsContainers(key[0]) {
		lines = []string{scalar(key[1]) + ":", "  image: " + scalar(image)}
	}
	return e.addLines(end, strings.Repeat(" ", indent), lines)
}

// addLines adds some after the line that holds an offset.
func (e editor) addLines(offset int, indent string, lines []string) string {
	text := indent + strings.Join(lines, e.newline+indent)
	switch rest := slices.Index(e.text[offset:], '\n'); {
	case rest >= 0:
		return e.splice(offset+rest+1, offset+rest+1, text+e.newline)
	case len(e.text) == 0 || e.text[len(e.text)-1] == '\n':
		return string(e.text) + text + e.newline
	}
	return string(e.text) + e.newline + text
}

// blockOf spells the rest of a key, from depth on, as lines.
func blockOf(key values.Path, depth int, image string) []string {
	lines := []string{"service:", "  image: " + scalar(image)}
	if spec.ListsContainers(key[0]) {
		lines = []string{key[0] + ":", "  - name: " + scalar(key[1]), "    image: " + scalar(image)}
	}
	lines = lines[depth:]
	for i := range lines {
		lines[i] = lines[i][2*depth:]
	}
	return lines
}

func flowOf(key values.Path, image string) string {
	if len(key) == 1 {
		return "image: " + strconv.Quote(image)
	}
	return scalar(key[0]) + ": {" + flowOf(key[1:], image) + "}"
}

var plain = regexp.MustCompile(`^\w([\w./:@+-]*\w)?$`)

func scalar(text string) string {
	if plain.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
