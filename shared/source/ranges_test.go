package source_test

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/source"
)

func TestRanges(t *testing.T) {
	// The value of a is between the marks.
	for _, marked := range []string{
		"a: «plain» # comment\nb: 1",
		"a: «größer\n  and more»\nb: 1",
		`a: «"say \" # \\"» # "`,
		"a: «'it''s\n  long'»\n",
		"a: «''»\n",
		"a:«»\nb: 1",
		"a: «|- # comment\n  one\n\n  # two»\n\nb: 1",
		"a: «>\n  one\n  two»\nb: 1",
		"a: «&name !!str 12»\n",
		"b: &name 1\na: «*name» # comment",
		"a: «[1, {b: 2}, # ]\n  ]»\nb: []",
		"a: «[[1], b: 2]»",
		"a: «{ }»\n",
		"a:\n  «- 1\n  - b: [2]»\n# comment\nc: 1",
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			marked := strings.ReplaceAll(marked, "\n", lineEnd)
			text := strings.NewReplacer("«", "", "»", "").Replace(marked)
			span := (&source.File{Name: "f", Data: []byte("\ufeff" + text)}).Span()
			roots, err := span.Documents(1)
			if err != nil {
				t.Fatal(marked, err)
			}
			value := roots[0].Content[1]
			if roots[0].Content[0].Value != "a" {
				value = roots[0].Content[3]
			}
			at := span.Ranges().Of(value, value)
			lines := strings.Split(text, "\n")
			insert := func(line, column int, mark string) {
				runes := []rune(lines[line-1])
				lines[line-1] = string(runes[:column-1]) + mark + string(runes[column-1:])
			}
			insert(int(at.EndLine), int(at.EndColumn), "»")
			insert(at.Line, at.Column, "«")
			if got := strings.Join(lines, "\n"); got != marked {
				t.Errorf("got %q, want %q", got, marked)
			}
		}
	}
}
