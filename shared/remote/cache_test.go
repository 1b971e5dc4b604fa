package remote_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/remote"
	"kustz-valtrace/shared/workspace"
)

func newHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return home
}

// read returns the file a of a base, or the error.
func read(t *testing.T, cache *remote.Cache, entry string, isTrusted bool) string {
	t.Helper()
	base, _ := remote.ParseBase(entry)
	commit, err := cache.Commit(t.Context(), base, isTrusted)
	if err != nil {
		return "error: " + err.Error()
	}
	w, _ := workspace.Rooted(".")
	data, err := w.Bytes(w.Mount(base.Name(), commit) + "/a")
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.TrimSpace(string(data))
}

func TestABranchIsAskedForAgainAndACommitIsNot(t *testing.T) {
	newHome(t)
	server, dir := testenv.NewGitServer(t), t.TempDir()
	first := server.Commit("public/shop", "v1", "-- a --\none")
	check := func(ref string, offline bool, want string) (requests string) {
		t.Helper()
		if got := read(t, &remote.Cache{Dir: dir, Offline: offline}, server.URL+"/public/shop?ref="+ref, true); !strings.Contains(got, want) {
			t.Errorf("%s, offline %t: got %s, want %s", ref, offline, got, want)
		}
		return server.Requests()
	}
	if requests := check("main", true, "not in the cache"); requests != "" {
		t.Errorf("offline: %s", requests)
	}
	cold := check("main", false, "one")
	if warm := check("main", false, "one"); warm == "" || len(warm) >= len(cold) {
		t.Errorf("a branch that has not moved costs:\n%s", warm)
	}
	server.Commit("public/shop", "v2", "-- a --\ntwo")
	if requests := check("main", true, "one") + check(first, false, "one"); requests != "" {
		t.Errorf("what is cached costs:\n%s", requests)
	}
	check("main", false, "two")
	check("main", true, "two")
	check("v1", false, "one")
	check("", false, "two")
	check("v3", false, "couldn't find remote ref v3")
}

func TestRunsAtOnceAndAfterAKill(t *testing.T) {
	newHome(t)
	server, dir := testenv.NewGitServer(t), t.TempDir()
	server.Commit("public/shop", "v1", "-- a --\none")
	left, old := filepath.Join(dir, "remote-1", "tmp", "killed"), time.Now().Add(-48*time.Hour)
	testenv.WriteFile(t, filepath.Join(left, "git", "shallow.lock"), "")
	if err := os.Chtimes(left, old, old); err != nil {
		t.Fatal(err)
	}
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if got := read(t, &remote.Cache{Dir: dir}, server.URL+"/public/shop?ref=v1", true); got != "one" {
				t.Error(got)
			}
		})
	}
	runs.Wait()
	if entries, err := os.ReadDir(filepath.Dir(left)); err != nil || len(entries) > 0 {
		t.Errorf("left behind: %v, %v", entries, err)
	}
}

func TestOnlyATrustedRepositoryGetsCredentials(t *testing.T) {
	server := testenv.NewGitServer(t)
	commit := server.Commit("private/shop", "v1", "-- a --\ninside")
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+testenv.GitPassword))
	withPassword := strings.Replace(server.URL, "//", "//me:"+testenv.GitPassword+"@", 1)
	for name, c := range map[string]struct{ file, content, variables string }{
		"helper":      {".gitconfig", "[credential]\nhelper = \"!f() { echo username=me; echo password=" + testenv.GitPassword + "; }; f\"", ""},
		"extraheader": {"git/config", "[http]\nextraheader = " + header, ""},
		"netrc":       {".netrc", "machine 127.0.0.1 login me password " + testenv.GitPassword, ""},
		"insteadOf":   {".gitconfig", "[url \"" + withPassword + "\"]\ninsteadOf = " + server.URL, ""},
		"variables":   {"none", "", "GIT_CONFIG_COUNT=1,GIT_CONFIG_KEY_0=http.extraheader,GIT_CONFIG_VALUE_0=" + header},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.WriteFile(t, filepath.Join(newHome(t), c.file), c.content+"\n")
			for variable := range strings.FieldsFuncSeq(c.variables, func(r rune) bool { return r == ',' }) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			cache, entry := &remote.Cache{Dir: t.TempDir()}, server.URL+"/private/shop?ref="+commit
			if got := read(t, cache, entry, true); got != "inside" {
				t.Fatalf("trusted: %s", got)
			}
			server.Requests()
			for _, later := range []*remote.Cache{cache, {Dir: cache.Dir, Offline: true}} {
				if got := read(t, later, entry, false); !strings.HasPrefix(got, "error") {
					t.Errorf("not trusted: %s", got)
				}
			}
			if requests := server.Requests(); requests == "" || strings.Contains(requests, testenv.GitPassword) {
				t.Errorf("the server was asked:\n%s", requests)
			}
		})
	}
}

func TestNothingIsRunAndNothingLocalIsRead(t *testing.T) {
	home, server := newHome(t), testenv.NewGitServer(t)
	server.Commit("public/shop", "v1", "-- .gitattributes --\n* filter=mark\n-- a --\none")
	mark, hook := filepath.Join(home, "mark"), filepath.Join(home, "hooks", "reference-transaction")
	testenv.WriteFile(t, hook, "#!/bin/sh\ntouch "+mark+"\n")
	if err := os.Chmod(hook, 0o700); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, filepath.Join(home, ".gitconfig"), "[core]\nhooksPath = "+filepath.Dir(hook)+"\nsshCommand = "+hook+
		"\n[filter \"mark\"]\nsmudge = "+hook+"\n[protocol]\nallow = always\n")
	for _, c := range []struct {
		entry, want string
		isTrusted   bool
	}{
		{server.URL + "/public/shop", "one", true},
		{server.URL + "/public/shop?ref=--upload-pack=x", "no branch, tag or commit", true},
		{server.URL + "/public/shop?ref=main:other", "no branch, tag or commit", true},
		{"file://" + home + "/shop", "only http, https and ssh", true},
		{"git@local/org/shop", "only http, https and ssh", true},
		{"git@127.0.0.1:org/shop", "ssh needs a key", false},
		{strings.Replace(server.URL, "//", "//me:wrong-word@", 1) + "/private/shop", "Authentication failed", true},
	} {
		if got := read(t, &remote.Cache{Dir: t.TempDir()}, c.entry, c.isTrusted); !strings.Contains(got, c.want) || strings.Contains(got, "wrong-word") {
			t.Errorf("%s: %s", c.entry, got)
		}
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("a hook, a filter or ssh has run")
	}
}
