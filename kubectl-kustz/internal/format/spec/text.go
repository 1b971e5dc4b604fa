package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// ReadYAML parses a file that holds one document. An empty file is an empty map.
// The node is nil if the file cannot be parsed at all.
func ReadYAML(file *source.File) (*values.Node, diag.List) {
	documents, findings := ReadDocuments(file.Span())
	switch {
	case documents == nil:
		return nil, findings
	case len(documents) == 0:
		return values.FromPlain(map[string]any{}, diag.InFile(file.Name)), findings
	case len(documents) > 1:
		findings.Add(diag.Errorf(documents[1].Origin, "a second document starts here").Under("second-document", "").
			Fix("remove the --- above it, or move it into a file of its own"))
	}
	return documents[0], findings
}

// ReadDocuments parses the documents that are not empty. They are nil if the text cannot be parsed at all.
func ReadDocuments(span source.Span) ([]*values.Node, diag.List) {
	documents, findings, err := values.Parse(span)
	if err != nil {
		return nil, diag.From(err)
	}
	return append([]*values.Node{}, documents...), findings
}

var nodePortTag = regexp.MustCompile(`^![\d:]+$`)

// CheckScalar refuses a value that would not arrive as it was typed. It never repeats the value.
func CheckScalar(at Place) *diag.Finding {
	switch tag := at.Node.Tag; {
	case nodePortTag.MatchString(tag) && slices.Contains(at.Key, "ports"):
		return at.Errorf("port", "YAML reads an unquoted %s as a tag", tag).Fix("write %q, with the quotes", tag)
	case !slices.Contains([]string{"", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}, tag):
		return at.Errorf("type", "YAML reads the ! at the start of this value as a tag").Fix("put the value in quotes")
	case !utf8.ValidString(at.Node.Text):
		return at.Errorf("text", "the value is not UTF-8 text").Fix("carry it as a file of a files generator")
	}
	if what := Unsafe(at.Node.Text); what != "" {
		return at.Errorf("text", "the value %s, which kustomize cannot carry", what).
			Fix("remove that character, or carry the value as a file of a Secret")
	}
	return nil
}

// Unsafe names what kustomize would alter or fail on in a text, or returns "".
// It prints objects by parsing their JSON as YAML, which forbids some characters and folds U+0085 into a space.
func Unsafe(text string) string {
	if strings.HasPrefix(text, "\t") && strings.Contains(text, "\n") {
		return "has several lines and starts with a tab"
	}
	for _, r := range text {
		if r >= 0x7f && r <= 0x9f || r == 0xfffe || r == 0xffff {
			return fmt.Sprintf("holds the character %U", r)
		}
	}
	return ""
}
