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
	for _, page := range []string{"precedence", "rules", "manifests", "releases", "ci", "secrets", "limits"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			s := newUser(t)
			if page == "releases" {
				s.Link("kubectl", testenv.Tool(t, "kubectl"))
				s.Setenv("KUBECONFIG", testenv.StartCluster(t).Kubeconfig)
			}
			if page == "rules" { // the page writes this script
				testenv.WriteFile(t, filepath.Join(s.Dir, "bin", "check"), "")
				s.Run("chmod", "+x", "bin/check")
				s.Setenv("PATH", filepath.Join(s.Dir, "bin")+string(os.PathListSeparator)+s.Getenv("PATH"))
			}
			s.CopyLab()
			s.Docs(t, testenv.Path("docs", page+".md"), s.Dir)
		})
	}
}

func TestDocsArgoCD(t *testing.T) {
	for _, page := range []string{"argocd", "config", "review", "repositories"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			s := testenv.NewHelmUser(t, 4)
			s.CopyIn(testenv.Path("examples", "argocd"), ".")
			if page == "review" {
				s.CommitAll()
			}
			s.Docs(t, testenv.Path("docs", page+".md"), s.Dir)
		})
	}
}

func TestDocsTutorials(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	for _, page := range []string{"tutorial-valtrace.md", "tutorial-kustz.md"} {
		s := newUser(t)
		s.Link("kubectl", testenv.Tool(t, "kubectl"))
		s.Setenv("KUBECONFIG", cluster.Kubeconfig)
		s.Docs(t, testenv.Path("docs", page), s.Dir)
	}
}

func TestDocsRecipes(t *testing.T) {
	t.Parallel()
	s := newUser(t)
	s.CopyIn(testenv.Path("examples", "argocd"), ".")
	s.CommitAll()
	s.Docs(t, testenv.Path("docs", "recipes.md"), s.Dir)
}

func TestDocsListEveryRule(t *testing.T) {
	rowsOf := func(page string) (names []string) {
		for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)`").FindAllStringSubmatch(testenv.ReadFile(t, testenv.Path("docs", page)), -1) {
			names = append(names, row[1])
		}
		return names
	}
	offered, _, _ := strings.Cut(testenv.NewHelmUser(t, 4).Run("helm-valtrace", "__complete", "lint", "--disable", ""), ":")
	rules, listed := strings.Fields(offered), []string{}
	// A rule's section shows it at work, and then an input that passes.
	for _, section := range strings.Split(testenv.ReadFile(t, testenv.Path("docs", "rules.md")), "\n## ") {
		name, text, _ := strings.Cut(section, "\n")
		if strings.Contains(text, " ["+name+"]\n") && strings.Contains(text, "\nok\n") {
			listed = append(listed, name)
		}
	}
	// A tool's page has other tables too.
	for _, name := range slices.Concat(rowsOf("argocd.md"), rowsOf("flux.md"), rowsOf("helmfile.md")) {
		if slices.Contains(rules, name) && !slices.Contains(listed, name) {
			listed = append(listed, name)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(rules)), slices.Sorted(slices.Values(listed))); diff != "" {
		t.Errorf("the rules (-lint +page):\n%s", diff)
	}
}

func TestDocsLinks(t *testing.T) {
	pages, _ := filepath.Glob(testenv.Path("docs", "*.md"))
	readme := testenv.Path("README.md")
	for _, page := range append(pages, readme) {
		if page != readme && !strings.Contains(testenv.ReadFile(t, readme), "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`).FindAllStringSubmatch(testenv.ReadFile(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), link[1])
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
