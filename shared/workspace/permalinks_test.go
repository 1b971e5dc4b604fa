package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSiteOf(t *testing.T) {
	ci := map[string]string{"GITHUB_SERVER_URL": "https://code.example.com", "CI_SERVER_URL": "http://lab.example.com:8080"}
	for remote, want := range map[string]string{
		"https://github.com/Team/Deploy":                           "https://github.com/Team/Deploy/blob/#L",
		"git@github.com:team/deploy.git":                           "https://github.com/team/deploy/blob/#L",
		"ssh://git@github.com:22/team/deploy.git/":                 "https://github.com/team/deploy/blob/#L",
		"https://gitlab-ci-token:p@ss@gitlab.com/a/b/deploy.git":   "https://gitlab.com/a/b/deploy/-/blob/#L",
		"git@bitbucket.org:team/deploy.git":                        "https://bitbucket.org/team/deploy/src/#lines-",
		"https://codeberg.org/team/deploy":                         "https://codeberg.org/team/deploy/src/commit/#L",
		"git@code.example.com:team/deploy":                         "https://code.example.com/team/deploy/blob/#L",
		"http://user:token@lab.example.com:8080/team/deploy.git":   "http://lab.example.com:8080/team/deploy/-/blob/#L",
		"git@github.com-work:team/deploy":                          "",
		"https://git.example.com/team/deploy":                      "",
		"https://github.com/team/deploy?token=x":                   "",
		"https://github.com/team/a)[b](https://other.example.com/": "",
		"/srv/git/deploy.git":                                      "",
	} {
		if site := siteOf(remote, func(name string) string { return ci[name] }); site.URL+site.Line != want {
			t.Errorf("%s: got %+v, want %q", remote, site, want)
		}
	}
}

func TestPermalinksLeadOnlyToWhatACommitHas(t *testing.T) {
	dir := t.TempDir()
	script := exec.Command("sh", "-ec", `
		git init -qb main; git config user.name t; git config user.email t@example.com
		git remote add origin https://github.com/team/deploy
		mkdir env; cd env; for name in same 'a (b)' edited dirty gone; do echo 1 >"$name"; done; ln -s same link
		git add .; git commit -qm base; git checkout -qb change
		echo 2 >edited; git rm -q gone; git commit -qam change; echo 2 >dirty; echo 2 >new
		git rev-parse main HEAD`)
	script.Dir, script.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := script.Output()
	if err != nil {
		t.Fatal(err)
	}
	w, err := Rooted(filepath.Join(dir, "env"))
	if err != nil {
		t.Fatal(err)
	}
	commits := strings.Fields(string(out))
	short := strings.NewReplacer("https://github.com/team/deploy/blob/", "", commits[0], "BASE", commits[1], "HEAD")
	got := map[string]string{}
	names := []string{"same", "a (b)", "edited", "dirty", "new", "link", "gone", "main:gone", "main:new", "--set a"}
	for name, link := range w.Permalinks(t.Context(), "main", names) {
		got[name] = short.Replace(link.At(1))
	}
	want := map[string]string{
		"same": "BASE/env/same#L1", "a (b)": "BASE/env/a%20%28b%29#L1", "edited": "HEAD/env/edited#L1", "main:gone": "BASE/env/gone#L1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
