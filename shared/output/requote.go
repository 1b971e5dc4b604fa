package output

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"kustz-valtrace/shared/source"
)

// commandSigns matches a scalar that could be part of a workflow command, however its lines are folded.
var commandSigns = regexp.MustCompile(`(^|:)[[:^ascii:]]*:|#[[:^ascii:]]*#`)

// holdsInvisible reports whether escapeSource would change a line of the text.
func holdsInvisible(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return !strconv.IsGraphic(r) && !strings.ContainsRune("\t\r\n", r)
	})
}

// requote prepares YAML for Defuse and Escape, whose escapes count only in double quotes.
// The notes move with their lines. With an error it returns its input.
func requote(text string, notes map[int]string) (string, map[int]string, error) {
	before, err := source.Span{Data: []byte(text)}.Documents(-1)
	if err != nil {
		return text, notes, err
	}
	documents := make([]string, len(before))
	for i, root := range before {
		quoteSigns(root)
		data, err := yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(true), yaml.WithLineWidth(-1))
		if err != nil {
			return text, notes, err
		}
		documents[i] = string(data)
	}
	quoted := strings.Join(documents, "---\n")
	after, err := source.Span{Data: []byte(quoted)}.Documents(-1)
	if err != nil {
		return text, notes, err
	}
	moved := map[int]string{}
	moveNotes(before, after, notes, moved)
	return quoted, moved, nil
}

func quoteSigns(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && (commandSigns.MatchString(node.Value) || holdsInvisible(node.Value)) {
		node.Style = node.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteSigns(child)
	}
}

func moveNotes(before, after []*yaml.Node, notes, moved map[int]string) {
	for i := range min(len(before), len(after)) {
		if note, ok := notes[before[i].Line]; ok {
			moved[after[i].Line] = note
		}
		moveNotes(before[i].Content, after[i].Content, notes, moved)
	}
}
