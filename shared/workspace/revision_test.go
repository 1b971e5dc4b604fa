package workspace_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

// shell runs a script in a new working folder, with a git that reads no settings of the user's.
func shell(t *testing.T, script string) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests that need git")
	}
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+role+"_NAME", "test")
		t.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
	}
	run(t, "save() { git add -A; git commit -qm save; }\n"+script)
}

func run(t *testing.T, script string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func compare(t *testing.T, root string) *workspace.Sides {
	t.Helper()
	today, err := workspace.Rooted(root)
	check(t, err)
	sides, err := workspace.Compare(t.Context(), today, "main", true)
	check(t, err)
	t.Cleanup(sides.Close)
	return sides
}

func wantFiles(t *testing.T, base *workspace.Sides, want map[string]string) {
	t.Helper()
	for name, text := range want {
		got := "(unreadable)"
		if file, err := base.Before.Read(name); err == nil {
			got = string(file.Data)
		}
		if got != text {
			t.Errorf("%s holds %q, want %q", name, got, text)
		}
	}
}

const branched = `git init -qb main origin; cd origin; mkdir env
echo base >env/prod.yaml; seq 50 >env/old.yaml; echo same >same.yaml; echo local.yaml >.gitignore; save
git switch -qc work; echo work >env/prod.yaml; git mv env/old.yaml env/new.yaml; save
git switch -q main; echo later >env/prod.yaml; save
git switch -q work; cd ..
`

func TestTheBaseIsWhereTheBranchStarted(t *testing.T) {
	shell(t, branched+"echo edited >origin/same.yaml")
	index, err := os.ReadFile("origin/.git/index")
	check(t, err)
	base := compare(t, "origin")
	wantFiles(t, base, map[string]string{"env/prod.yaml": "base\n", "same.yaml": "same\n", "env/new.yaml": "(unreadable)"})

	below := compare(t, "origin/env")
	wantFiles(t, below, map[string]string{"prod.yaml": "base\n", "../same.yaml": "(unreadable)"})
	if old, _ := below.OldName("new.yaml"); old != "old.yaml" {
		t.Errorf("new.yaml was called %q", old)
	}
	if !base.After.Ignores("local.yaml") || base.After.Ignores("env/new.yaml") {
		t.Error("only local.yaml is ignored")
	}
	if after, _ := os.ReadFile("origin/.git/index"); string(after) != string(index) {
		t.Error("the index was written")
	}
}

func TestTheCommandInAHintBringsTheBase(t *testing.T) {
	for _, c := range []struct{ clone, ref string }{
		{"--depth 1", "main"},
		{"--depth 1", "origin/main"},
		{"--depth 1", "HEAD~1"},
		{"--depth 1 --no-single-branch", "origin/main"},
		{"--single-branch", "main"},
		{"--single-branch", "origin/main"},
	} {
		t.Run(c.clone+" "+c.ref, func(t *testing.T) {
			shell(t, branched+`git clone -q `+c.clone+` "file://$PWD/origin" clone`)
			_, err := workspace.MergeBase(t.Context(), "clone", c.ref)
			if err == nil {
				t.Fatal("the base is found")
			}
			_, command, _ := strings.Cut(diag.From(err)[0].Hint, "run: ")
			command, _, _ = strings.Cut(command, "\n")
			run(t, "cd clone; "+command)
			_, err = workspace.MergeBase(t.Context(), "clone", c.ref)
			check(t, err)
		})
	}
}

func TestWhatNoFetchCanMendIsExplained(t *testing.T) {
	shell(t, branched+`git clone -q origin clone; mkdir plain; git init -q empty
git -C origin switch -q --orphan other; git -C origin commit -qm other --allow-empty`)
	here, err := filepath.Abs(".")
	check(t, err)
	t.Setenv("GIT_CEILING_DIRECTORIES", here)
	for _, c := range []struct{ dir, ref, want string }{
		{"clone", "main", "write --base origin/main"},
		{"origin", "mainn", "did you mean main?"},
		{"origin", "--all", "check its name"},
		{"origin", "main", "no commit in common"},
		{"plain", "main", "needs a git repository"},
		{"empty", "main", "no commit yet"},
	} {
		_, err := workspace.MergeBase(t.Context(), c.dir, c.ref)
		if found := diag.From(err); len(found) != 1 || !strings.Contains(found[0].Message+found[0].Hint, c.want) {
			t.Errorf("%s in %s: got %v, want %q", c.ref, c.dir, err, c.want)
		}
	}
}

func TestTheBaseRunsNothingAndStaysInItsRoot(t *testing.T) {
	shell(t, `echo private >outside; git init -qb main repo; cd repo
echo '*.yaml filter=mark' >.gitattributes; echo a >a.yaml; ln -s "$PWD/../outside" out; ln -s a.yaml in; save
echo b >a.yaml
for step in clean smudge; do git config filter.mark.$step "touch '$PWD/../ran'; cat"; done`)
	base := compare(t, "repo")
	base.OldName("a.yaml")
	wantFiles(t, base, map[string]string{"in": "a\n", "out": "(unreadable)"})
	if _, err := os.Stat("ran"); err == nil {
		t.Error("a filter was run")
	}
}

func TestWhatCheckoutChangesIsNoEdit(t *testing.T) {
	pointer := fmt.Sprintf(`version https://git-lfs.github.com/spec/v1\noid sha256:%x\n`, sha256.Sum256([]byte("large")))
	shell(t, `git init -qb main lib; (cd lib; echo one >v; save)
git init -qb main repo; cd repo; mkdir far; echo far >far/x; echo line >text; printf '`+pointer+`' >chart.tgz
git -c protocol.file.allow=always submodule -q add ../lib; save; (cd lib; echo two >v; save)
git sparse-checkout set near; printf 'line\r\n' >text; printf large >chart.tgz`)
	wantFiles(t, compare(t, "repo"),
		map[string]string{"text": "line\r\n", "chart.tgz": "large", "far/x": "(unreadable)", "lib/v": "one\n"})
}

func TestChanges(t *testing.T) {
	const start = `git init -qb main lib; (cd lib; echo one >v; save)
git init -qb main repo; cd repo; mkdir near far; echo a >near/a; echo b >far/b; echo local >.gitignore
git -c protocol.file.allow=always submodule -q add ../lib; save; git switch -qc work
`
	const bump = `(cd lib; echo two >v; save); save; `
	for name, c := range map[string]struct{ script, want string }{
		"nothing":                 {"touch near/a; echo x >local; mkdir empty", ""},
		"line ends alone":         {`printf 'a\r\n' >near/a`, ""},
		"committed line ends":     {`printf 'a\r\n' >near/a; save`, "near/a"},
		"edit, add and delete":    {"echo x >near/a; echo x >new; rm far/b", "far/b near/a new"},
		"edit that is taken back": {"echo x >near/a; save; echo a >near/a", ""},
		"no longer tracked":       {"git rm -q --cached near/a; echo a >>.git/info/exclude", "near/a"},
		"outside a sparse cone":   {"echo x >far/b; save; git sparse-checkout set near", "far/b (it is not checked out)"},
		"sparse and unchanged":    {"git sparse-checkout set near", ""},
		"inside a submodule":      {"echo x >lib/v", "lib/v"},
		"a submodule's commit":    {bump, "lib/v"},
		"no submodule at hand":    {bump + "git submodule -q deinit lib", "lib (the submodule is not checked out)"},
		"a shallow submodule": {
			bump + `git clone -q --depth 1 "file://$PWD/lib" ../flat; rm -rf lib; mv ../flat lib`,
			"lib (the submodule lacks the commit that the base has)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			shell(t, start+c.script)
			t.Setenv("GIT_INDEX_FILE", ".git/index") // as in a hook
			var got []string
			for _, change := range compare(t, "repo").Changes {
				got = append(got, strings.TrimSuffix(change.Name+" ("+change.Unseen+")", " ()"))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhatNoCommitHasIsPrivate(t *testing.T) {
	shell(t, `git init -qb main repo; cd repo; printf 'key\nfreed\n' >.gitignore; echo a >a; mkdir dir; echo b >dir/b; save
echo key >.gitignore; for name in key freed new; do echo x >$name; done; ln -s key link
rm -r dir; mkdir ../outside; echo x >../outside/key; ln -s ../outside dir`)
	sides := compare(t, "repo")
	for name, want := range map[string]bool{"a": false, "new": false, "key": true, "link": true, "freed": true} {
		file, err := sides.After.Read(name)
		check(t, err)
		if file.IsSecret() != want {
			t.Errorf("%s: secret is %v", name, !want)
		}
	}
	wantFiles(t, sides, map[string]string{"key": "x\n", "new": "(unreadable)", "dir/b": "b\n", "dir/key": "(unreadable)"})
}

func TestAWalkSeesWhatACloneWould(t *testing.T) {
	shell(t, `git init -qb main repo; cd repo; mkdir -p apps cache/deep; echo cache >.gitignore; echo a >apps/a; save
echo b >apps/b; echo c >cache/deep/c; git worktree add -q other`)
	w, err := workspace.Rooted("repo")
	check(t, err)
	for _, c := range []struct {
		view      *workspace.Workspace
		dir, want string
	}{
		{w, ".", ".gitignore apps/a apps/b"},
		{w, "cache", "cache/deep/c"},
		{workspace.Current(), "repo", "repo/.gitignore repo/apps/a repo/apps/b"},
		{compare(t, "repo").Before, ".", ".gitignore apps/a"},
	} {
		names, err := c.view.Walk(c.dir, nil)
		check(t, err)
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.dir, got, c.want)
		}
	}
}

func TestEditedLines(t *testing.T) {
	shell(t, `git init -qb main; printf 'a\nb\nc\nd\n' | tee edited gone crlf >same; save
printf 'new\na\nc\nD\n' >edited; rm gone; seq 2 >added; printf 'a\r\nb\r\nc\r\nd\r\n' >crlf`)
	sides := compare(t, ".")
	for name, want := range map[string]string{
		"edited": "-0 +0 +1 -2 -4 +4", "same": "", "crlf": "", "gone": "-0 +0 -1 -2 -3 -4", "added": "-0 +0 +1 +2 +3",
	} {
		var got []string
		for line := range 5 {
			at := diag.InFile(name).At(line, 0)
			if sides.IsDeleted(at) {
				got = append(got, fmt.Sprint("-", line))
			}
			if sides.IsWritten(at) {
				got = append(got, fmt.Sprint("+", line))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", name, got, want)
		}
	}
}
