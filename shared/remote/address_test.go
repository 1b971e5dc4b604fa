package remote_test

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/resource"

	"kustz-valtrace/shared/remote"
)

// kustomize's parser is internal, and shows through the origin of a resource.
func TestAddressesAreReadAsKustomizeReadsThem(t *testing.T) {
	parts := [][]string{
		{"", "", "https://", "HTTP://", "ssh://", "file://", "git://", "ext::", "/"},
		{"", "", "git@", "me:word@", "org-1@", "a_b@"},
		{"github.com", "GitHub.com", "git.example", "git.example:2222", "", "."},
		{"/", "/", ":", ":/", ""},
		{"org/repo", "org", "org/repo.git", "a/b/c.git", "org/project/_git/repo", "org/my.github.io", ""},
		{"", "/", "/base", "//base/prod", "//", "/../up", "//a/../b", "///a"},
		{"", "?ref=v1", "?version=v2&ref=", "?ref=a/b&version=c&timeout=9", "?ref=%zz", "?"},
	}
	random, repositories := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		var entry string
		for _, choices := range parts {
			entry += choices[random.IntN(len(choices))]
		}
		base, isBase := remote.ParseBase(entry)
		want := (&resource.Origin{}).Append(entry)
		if want.Path == "notCloned" {
			want.Path = "."
		}
		switch {
		case want.Repo != base.Repository || want.Ref != base.Ref || isBase && path.Clean(want.Path) != base.Dir:
			t.Fatalf("%s: got %+v, want %+v", entry, base, want)
		case isBase:
			repositories++
		}
		if name := base.Name(); isBase && (strings.Contains(name, "word") || name != path.Clean(name)) && !strings.HasPrefix(entry, "file:") && strings.Count(entry, "@") == 1 {
			t.Fatalf("%s is named %s", entry, name)
		}
	}
	if repositories < 2000 {
		t.Errorf("only %d addresses are repositories", repositories)
	}
}

func TestNames(t *testing.T) {
	for entry, want := range map[string][2]string{
		"git::https://me:word@git.example/a/b.git//c?token=x&ref=v1": {"git.example/a/b@v1", "git::https://git.example/a/b.git//c?ref=v1"},
		"git@git.example:a/b/c":                    {"git.example/a/b@HEAD", "git@git.example:a/b/c"},
		"ssh://git@git.example:22/../b//c?ref=x/y": {"git.example:22/_/b@x/y", "ssh://git.example:22/../b//c?ref=x/y"},
	} {
		if base, _ := remote.ParseBase(entry); [2]string{base.Name(), remote.Redact(entry)} != want {
			t.Errorf("%s: %s, %s", entry, base.Name(), remote.Redact(entry))
		}
	}
}
