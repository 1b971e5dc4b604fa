package buffer

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/values"
)

// edited applies edits that are at the starts and ends of lines, or returns "refused" for none.
func edited(b *Buffer, edits []Edit) string {
	if edits == nil {
		return "refused"
	}
	lines := strings.SplitAfter(b.Text, "\n")
	for _, edit := range edits {
		from, to := edit.Range.Start, edit.Range.End
		if from != to {
			clear(lines[from.Line-1 : to.Line-1+min(to.Column-1, 1)])
		}
		if from.Column == 1 {
			lines[from.Line-1] = edit.Text + lines[from.Line-1]
		} else {
			lines[from.Line-1] += edit.Text
		}
	}
	return strings.Join(lines, "")
}

func TestRemove(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"a:\n  b:\n    c: 1\nd: 2\n", 3, "d: 2\n"},
		{"a:\n- 1\n- 2\n# of b\nb: 2\n", 1, "# of b\nb: 2\n"},
		{"a: [\n  1,\n]\nb: 2\n", 1, "b: 2\n"},
		{"a: |\n  x: 1\n  # text\nb: 2\n", 1, "b: 2\n"},
		{"a: 1\nb: 2", 2, "a: 1\n"},
		{"a: &x 1\nb: *x\n", 1, "refused"},
		{"a:\n- b: 1\n  c: 2\n", 2, "refused"},
		{"a: {\n  b: 1, c: 2\n}\n", 2, "refused"},
	} {
		b := New(c.text)
		if got := edited(b, b.Remove(b.KeyOn(c.line))); got != c.want {
			t.Errorf("line %d of %q: got %q, want %q", c.line, c.text, got, c.want)
		}
	}
}

func TestMove(t *testing.T) {
	for _, c := range []struct{ text, to, want string }{
		{"x:\n  - 1\na:\n    b: 1", "a.x", "a:\n    b: 1\n    x:\n      - 1\n"},
		{"x: 1\nb: 2\n", "a.on.y1", "b: 2\na:\n  \"on\":\n    y1: 1\n"},
		{"x: 1\na:\n  x: 2\n", "a.x", "refused"},
		{"x: 1\na: {b: 2}\n", "a.x", "refused"},
		{"x: 1\na:\n- b\n", "a.x", "refused"},
	} {
		b := New(c.text)
		key := b.KeyOn(1)
		if got := edited(b, b.Move(key, key.Parent, values.ParsePath(c.to))); got != c.want {
			t.Errorf("%q to %s: got %q, want %q", c.text, c.to, got, c.want)
		}
	}
}

func TestMend(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: 2\n":                     "a: 1\nb: 2\n",
		"a: 1\nhalf\nb: 2\n":               "a: 1\n\nb: 2\n",
		"a: 1\nb: \"open\nc: 3\n":          "a: 1\n\nc: 3\n",
		"a: 1\nb: [1,\nc: 3\n":             "a: 1\n\nc: 3\n",
		"a: 1\nx\nb: 2\nc: 3\ny\nd: 4\n":   "a: 1\n\nb: 2\nc: 3\n\nd: 4\n",
		"a:\n  b: 1\n  half\n  c: 2\nd: 3": "a:\n  b: 1\n\n  c: 2\nd: 3",
	} {
		if got := New(text).Mend("a.yaml"); got.Text != want || (len(got.Problems) > 0) != (text != want) {
			t.Errorf("%q: got %q and %v, want %q", text, got.Text, got.Problems, want)
		}
	}
}
