package workspace_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/workspace"
)

func TestIsStale(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"read.yaml", "changed", true},
		{"read.yaml", "saved", false},
		{"read.yaml", "", true}, // removed
		{"open.yaml", "changed", false},
		{"unread.yaml", "changed", false},
		{"absent.yaml", "new", true},
		{"listed/new.yaml", "new", true},
	} {
		dir := t.TempDir()
		for _, name := range []string{"read.yaml", "open.yaml", "unread.yaml", "listed/old.yaml"} {
			testenv.WriteFile(t, filepath.Join(dir, name), "saved")
		}
		opened, reads := time.Now(), &workspace.ReadSet{}
		w, err := workspace.Rooted(dir)
		testenv.Check(t, err)
		w = w.Recording(reads)
		w.Digest("read.yaml")
		w.Digest("open.yaml")
		w.Exists("absent.yaml")
		w.List("listed")

		if testenv.WriteFile(t, filepath.Join(dir, c.name), c.text); c.text == "" {
			testenv.Check(t, os.Remove(filepath.Join(dir, c.name)))
		}
		if got := reads.IsStale(w, opened, func(name string) bool { return name == "open.yaml" }); got != c.want {
			t.Errorf("with %q in %s: got %v", c.text, c.name, got)
		}
	}
}
