// Package manual_test keeps the README and the pages in docs/ true. The pages on kustz alone are tested with it.
package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/internal/testenv"
)

func newUser(t *testing.T) *testenv.Sandbox {
	t.Helper()
	s := testenv.NewHelmUser(t, 4)
	s.Link("kubectl-kustz", testenv.Plugin(t, "kubectl-kustz"))
	return s
}

func TestDocsReadme(t *testing.T) {
	s := newUser(t)
	s.Link("kubectl", testenv.Tool(t, "kubectl"))
	s.CopyIn(testenv.Path("examples"), "examples")
	s.Docs(t, testenv.Path("README.md"), s.Dir)
}

func TestDocsExamples(t *testing.T) {
	inLab := func(_ *testing.T, s *testenv.Sandbox) { s.CopyLab() }
	inArgoCD := func(_ *testing.T, s *testenv.Sandbox) {
		s.CopyIn(testenv.Path("examples", "argocd"), ".")
		s.CommitAll()
	}
	for page, prepare := range map[string]func(*testing.T, *testenv.Sandbox){
		"docs/guides/values.md":     inLab,
		"docs/reference/secrets.md": inLab,
		"docs/guides/repository.md": inArgoCD,
		"docs/guides/review.md":     inArgoCD,
		"docs/reference/config.md":  inArgoCD,
		"docs/guides/releases.md": func(t *testing.T, s *testenv.Sandbox) {
			s.Setenv("KUBECONFIG", testenv.StartCluster(t).Kubeconfig)
			s.CopyLab()
		},
	} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			s := newUser(t)
			prepare(t, s)
			s.Docs(t, testenv.Path(page), s.Dir)
		})
	}
}

func ruleText(name string) string { return testenv.Path("internal", "ruletext", name+".md") }

func TestDocsRuleReference(t *testing.T) {
	t.Parallel()
	s := newUser(t)
	testenv.WriteFile(t, filepath.Join(s.Dir, "bin", "check"), "") // the text writes this script
	s.Run("chmod", "+x", "bin/check")
	s.Setenv("PATH", filepath.Join(s.Dir, "bin")+string(os.PathListSeparator)+s.Getenv("PATH"))
	s.CopyLab()
	s.Docs(t, ruleText("lint"), s.Dir)
	page := "# Rules\n\n`make docs` writes this page from the text that `help RULE` prints in both plugins.\n"
	for _, name := range []string{"lint", "tools", "risks"} {
		page += "\n" + regexp.MustCompile(`(?m)^#`).ReplaceAllString(testenv.ReadFile(t, ruleText(name)), "##")
	}
	isGenerated(t, "rules.md", page)
}

// The limit keeps the manual one that a person can read.
func TestDocsStayShort(t *testing.T) {
	words := 0
	for _, page := range allPages() {
		if text := testenv.ReadFile(t, page); !strings.Contains(text, "`make docs` writes this page") {
			words += len(strings.Fields(text))
		}
	}
	if words > 25_000 {
		t.Errorf("outside the generated pages, docs/ has %d words", words)
	}
}

func allPages() []string {
	top, _ := filepath.Glob(testenv.Path("docs", "*.md"))
	below, _ := filepath.Glob(testenv.Path("docs", "*", "*.md"))
	return append(top, below...)
}

func TestDocsListEveryRule(t *testing.T) {
	rowsOf := func(page string) (names []string) {
		for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)`").FindAllStringSubmatch(testenv.ReadFile(t, ruleText(page)), -1) {
			names = append(names, row[1])
		}
		return names
	}
	offered, _, _ := strings.Cut(testenv.NewHelmUser(t, 4).Run("helm-valtrace", "__complete", "lint", "--disable", ""), ":")
	rules, listed := strings.Fields(offered), []string{}
	// A rule's section shows it at work, and then an input that passes.
	for _, section := range strings.Split(testenv.ReadFile(t, ruleText("lint")), "\n## ") {
		name, text, _ := strings.Cut(section, "\n")
		if strings.Contains(text, " ["+name+"]\n") && strings.Contains(text, "\nok\n") {
			listed = append(listed, name)
		}
	}
	for _, name := range rowsOf("tools") {
		if slices.Contains(rules, name) && !slices.Contains(listed, name) {
			listed = append(listed, name)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(rules)), slices.Sorted(slices.Values(listed))); diff != "" {
		t.Errorf("the rules (-lint +page):\n%s", diff)
	}
}

func TestDocsLinks(t *testing.T) {
	readme := testenv.Path("README.md")
	for _, page := range append(allPages(), readme, testenv.Path("CHANGELOG.md")) {
		name, _ := filepath.Rel(testenv.Path(), page)
		if page != readme && !strings.Contains(testenv.ReadFile(t, readme), "("+name+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(testenv.ReadFile(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), link[1])
			if link[1] == "" {
				target = page
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchors(testenv.ReadFile(t, target)), link[2]) {
				t.Errorf("%s: %s has no heading %s", page, link[1], link[2])
			}
		}
	}
}

func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ToLower(strings.NewReplacer(" ", "-", "?", "", ",", "", ".", "", "`", "").Replace(heading[1])))
	}
	return names
}
