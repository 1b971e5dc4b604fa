package bundle

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func bundleOf(dir string, files map[string]string) *Bundle {
	b := &Bundle{app: "app", dir: dir, Files: map[string]File{}}
	for name, content := range files {
		b.Files[name] = File{Data: []byte(content)}
	}
	return b
}

func write(ctx context.Context, b *Bundle) error {
	plan, err := b.Plan(false, func(string) bool { return false })
	if err == nil {
		_, err = plan.Write(ctx)
	}
	return err
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.Name() != RecordFile {
			data, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // a folder shows as empty
			found[entry.Name()] = string(data)
		}
	}
	return found
}

func TestRenderAfterAKilledOne(t *testing.T) {
	dir := t.TempDir()
	if err := write(t.Context(), bundleOf(dir, map[string]string{"a.yml": "1", "b.yml": "1"})); err != nil {
		t.Fatal(err)
	}
	killed := bundleOf(dir, map[string]string{"a.yml": "2", "b.yml": "2", "added.yml": "2"})
	if err := os.MkdirAll(filepath.Join(dir, "sources", "new"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"a.yml": "2", "added.yml": "2", ".tmp-1.atomicfile": "2", "sources/new/.tmp-2.atomicfile": "2",
		".tmp-3.atomicfile": string(killed.record("app")), ".tmp-4": "the user's",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := write(t.Context(), bundleOf(dir, map[string]string{"a.yml": "3", "b.yml": "3"})); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"a.yml": "3", "b.yml": "3", ".tmp-4": "the user's"},
		contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

// An ended context refuses every write, as a read-only disk does.
func TestUpToDateFolderNeedsNoWrite(t *testing.T) {
	dir := t.TempDir()
	b := bundleOf(dir, map[string]string{"a.yml": "1"})
	if err := write(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, app := range []string{"app", ""} {
		if err := os.WriteFile(filepath.Join(dir, RecordFile), b.record(app), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := write(ended, b); err != nil {
			t.Errorf("with the app %q in the record: %v", app, err)
		}
	}
	if write(ended, bundleOf(dir, map[string]string{"a.yml": "2"})) == nil {
		t.Error("an interrupted render succeeded")
	}
	if diff := cmp.Diff(map[string]string{"a.yml": "1"}, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestLock(t *testing.T) {
	top := t.TempDir()
	b := bundleOf(filepath.Join(top, "rendered", "prod"), nil)
	unlock, err := b.Lock(t.Context(), true)
	if err != nil {
		t.Fatal(err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := b.Lock(brief, true); err == nil {
		t.Error("two renders hold the lock")
	}
	unlock()
	if left := contents(t, top); len(left) > 0 {
		t.Errorf("a render that wrote nothing leaves %v", left)
	}
}
