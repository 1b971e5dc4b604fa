package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/shared/workspace"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func write(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600))
}

func TestNoNameLeavesTheRoot(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, write("outside.yaml", "out"), write("repo/a/in.yaml", "in"), write("repo/good/x", ""),
		write("repo/bad/x", ""),
		os.Symlink("../../outside.yaml", "repo/bad/leak.yaml"), os.Symlink("..", "repo/up"),
		os.Symlink("../a", "repo/good/link"), os.Symlink("loop", "repo/loop"))
	w, err := workspace.Rooted("repo")
	check(t, err)
	for name, want := range map[string]string{
		"a/in.yaml":                             "in",
		"good/link/in.yaml":                     "in",
		"a/none.yaml":                           "cannot read",
		"../outside.yaml":                       "leads out",
		"../none.yaml":                          "leads out",
		"bad/leak.yaml":                         "leads out",
		"up/outside.yaml":                       "leads out",
		".git/config":                           "git's own folder",
		"loop":                                  "leads out",
		"up/none.yaml":                          "leads out",
		filepath.Join(w.Dir, "../outside.yaml"): "leads out",
	} {
		file, err := w.Read(name)
		if err == nil && string(file.Data) != want || err != nil && (want == "in" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: error %v, want %s", name, err, want)
		}
	}
	if file, err := w.Unconfined().Read(w.Name("outside.yaml")); err != nil || string(file.Data) != "out" {
		t.Errorf("a path that the user typed: %v", err)
	}
	if name := w.Name("repo/a/in.yaml"); name != "a/in.yaml" {
		t.Error(name)
	}
}

func TestAViewDoesNotChange(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, write("dir/a", "old"))
	w, err := workspace.Rooted(".")
	check(t, err)
	digest, names := w.Digest("dir/a"), w.List("dir")
	check(t, write("dir/a", "new"), write("dir/b", ""))
	if w.Digest("dir/a") != digest || len(w.List("dir")) != len(names) {
		t.Error("the view has followed the disk")
	}
	edited := w.With(map[string][]byte{"dir/a": []byte("typed"), "dir/sub/c": nil})
	if data, _ := edited.Bytes("dir/a"); string(data) != "typed" || strings.Join(edited.List("dir"), " ") != "a sub" {
		t.Errorf("the overlay shows %q and %q", data, edited.List("dir"))
	}
	if w.Digest("dir/a") != digest {
		t.Error("the overlay has changed the view beneath it")
	}
}

func TestAReadSetKnowsWhatCanChangeAResult(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, write("read", "1"), write("unread", "1"), write("listed/a", "1"), write("target", "1"), os.Symlink("target", "link"))
	w, err := workspace.Rooted(".")
	check(t, err)
	reads := &workspace.ReadSet{}
	recording := w.Recording(reads)
	recording.Digest("read")
	recording.Digest("link")
	recording.Exists("absent")
	recording.List("listed")
	for name, matters := range map[string]bool{"read": true, "target": true, "absent": true, "listed/b": true, "unread": false} {
		differs := reads.Digest(w) != reads.Digest(w.With(map[string][]byte{name: []byte("2")}))
		if differs != matters || reads.Has(name) != matters {
			t.Errorf("%s: the digest differs: %v, the set has it: %v", name, differs, reads.Has(name))
		}
	}
}

func TestFoldersAreListedWithinTheRoot(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, write("outside.yaml", ""), write("re[p]o/a[1]/x.yaml", ""), write("re[p]o/a[1]/z.txt", ""))
	w, err := workspace.Rooted("re[p]o")
	check(t, err)
	for want, got := range map[string][]string{
		"a[1]/x.yaml":        w.Glob("a[1]", "*.yaml"),
		"re[p]o/a[1]/x.yaml": workspace.Current().Glob("re[p]o", "*/*.yaml"),
		"x.yaml z.txt":       w.List("a[1]"),
		"":                   append(w.List(".."), w.Glob("", "../*.yaml")...),
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
