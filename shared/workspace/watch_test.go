package workspace_test

import (
	"bytes"
	"strings"
	"testing"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

func TestAWatchNoticesWhatTheBaseHasOtherwise(t *testing.T) {
	type view = *workspace.Workspace
	read := func(name string) func(view) { return func(w view) { _, _ = w.Read(name) } }
	stat := func(name string) func(view) { return func(w view) { w.Exists(name) } }
	list := func(name string) func(view) { return func(w view) { w.List(name) } }
	skim := func(name string) func(view) {
		return func(w view) {
			_, _ = workspace.Skim(w, name, func(file *source.File) bool { return bytes.Contains(file.Data, []byte("app")) })
		}
	}
	for _, test := range []struct {
		name, change string
		look         func(view)
		isSame       bool
	}{
		{"an edited file", "echo 2 >d/a", read("d/a"), false},
		{"an edited file behind a link", "echo 2 >d/a", read("link/a"), false},
		{"another file", "echo 2 >d/a", read("d/b"), true},
		{"the type of an edited file", "echo 2 >d/a", stat("d/a"), true},
		{"the folder of an edited file", "echo 2 >d/a", list("d"), true},
		{"a gist that stays", "echo 2 >d/a", skim("d/a"), true},
		{"a gist that changes", "echo app >d/a", skim("d/a"), false},
		{"the gist of a new file", "echo 2 >d/c", skim("d/c"), false},
		{"a deleted file", "rm d/a", stat("d/a"), false},
		{"the folder of a deleted file", "rm d/a", list("d"), false},
		{"the folder above it", "rm d/a", list("."), true},
		{"the folder above a new one", "mkdir e; echo 1 >e/a.md", list("."), false},
		{"the folder of a new inert file", "echo 1 >d/c.md", list("d"), true},
		{"that file itself", "echo 1 >d/c.md", stat("d/c.md"), false},
		{"the folder of a deleted inert file", "rm d/b.md", list("d"), false},
		{"a file that becomes a folder", "rm d/a; mkdir d/a; echo 1 >d/a/x", stat("d/a"), false},
		{"a link that moves", "rm link; ln -s . link", func(view) {}, false},
		{"a rule for ignoring", "echo x >.gitignore", func(view) {}, false},
		{"another program", "echo 2 >d/a", view.Bypass, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			shell(t, "git init -qb main; mkdir d; echo 1 | tee d/a d/b d/b.md; ln -s d link; save; "+test.change)
			calls := 0
			isInert := func(name string) bool { return strings.HasSuffix(name, ".md") }
			today, watch := compare(t, ".").Watch(isInert, func() { calls++ })
			test.look(today)
			test.look(today)
			if isSame := watch.End(); isSame != test.isSame || watch != nil && isSame == (calls == 1) {
				t.Errorf("is the same: %v, after %d calls", isSame, calls)
			}
		})
	}
}

func TestEachVersionOfAFileIsDerivedOnce(t *testing.T) {
	type length int
	w, calls := workspace.Current(), 0
	for _, text := range []string{"one", "one", "three", "three"} {
		got := workspace.Derive(w.Unconfined(), &source.File{Name: "a", Data: []byte(text)}, func(f *source.File) length {
			calls++
			return length(len(f.Data))
		})
		if int(got) != len(text) {
			t.Errorf("%s gives %d", text, got)
		}
	}
	if calls != 2 {
		t.Errorf("%d calls", calls)
	}
}
