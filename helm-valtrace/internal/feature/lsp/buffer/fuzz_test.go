package buffer

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/values"
)

// Any text may be typed, and mending it must move no line.
func FuzzBuffer(f *testing.F) {
	f.Add("a:\n  - b: 1\n    'c': |\n      # d\n---\nhelm:\n  values: |\n    e: [\n", 2, 5)
	f.Fuzz(func(t *testing.T, text string, line, column int) {
		b := New(text)
		if mended := b.Mend("a.yaml").Text; strings.Count(mended, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q is mended to %q", text, mended)
		}
		b.SlotAt(b.PlaceAt(max(line, 1), column))
		if key := b.KeyOn(max(line, 1)); key != nil {
			b.Remove(key)
			b.Move(key, key.Parent, values.Path{"a", "b"})
		}
	})
}
