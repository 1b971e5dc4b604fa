package valtrace_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func resultsOf(s *testenv.Sandbox) string {
	return filepath.Join(s.Getenv("HELM_CACHE_HOME"), "valtrace", "results")
}

// entriesOf returns the content of the cache. An entry that is written again has other bytes.
func entriesOf(t *testing.T, s *testenv.Sandbox) (entries []string) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(resultsOf(s), "*"))
	for _, name := range names {
		entries = append(entries, testenv.ReadFile(t, name))
	}
	return entries
}

const rootTemplate = `{{- range .Values.teams }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: {{ . }}}
spec:
  destination: {namespace: {{ . }}}
  source:
    repoURL: https://git.example.com/platform/deploy.git
    path: charts/shop
    helm: {values: "{host: a.example.com, replicas: {{ $.Files.Get "size.txt" | trim | default 1 }}, password: made-up-Zq81}"}
{{- end }}
`

// newFleet has a root chart, Applications, an overlay and a file that git ignores.
func newFleet(t *testing.T) *testenv.Sandbox {
	t.Helper()
	s := testenv.NewHelmUser(t, 4)
	s.CopyIn(testenv.Path("examples", "argocd"), ".")
	s.Write("root/Chart.yaml", "{apiVersion: v2, name: root, version: 1.0.0}\n")
	s.Write("root/values.yaml", "teams: [team1, team2]\n")
	s.Write("root/size.txt", "2\n")
	s.Write("root/templates/apps.yaml", rootTemplate)
	s.Write("overlay/kustomization.yaml", "configMapGenerator: [{name: page, files: [page.md]}]\n")
	s.Write("overlay/page.md", "Version 1\n")
	s.Write("README.md", "Version 1\n")
	s.Write(".gitignore", "local.yaml\n")
	s.Write("local.yaml", "replicas: 1\n")
	s.Write(".valtrace.yaml", `from: [., overlay]
releases: [{name: root, chart: ./root}, {name: own, chart: ./charts/shop, values: [local.yaml]}]
`)
	s.CommitAll()
	return s
}

func TestCachedAndFreshReportsAreEqual(t *testing.T) {
	t.Parallel()
	questions := []string{"review --base HEAD -o json", "lint", "apps", "trace ./charts/shop -f values/common.yaml"}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s, random, hits := newFleet(t), rand.New(rand.NewPCG(seed, 2)), 0
			for range 14 {
				step := changeAtRandom(t, s, random)
				for _, question := range questions {
					args, before := append(strings.Fields(question), "--offline"), entriesOf(t, s)
					cached, fresh := s.Try("helm-valtrace", args...), s.Try("helm-valtrace", append(args, "--no-cache")...)
					equal(t, question+" after "+step, fresh, cached)
					if cached.Code < 2 && slices.Equal(before, entriesOf(t, s)) {
						hits++
					}
				}
			}
			if hits == 0 {
				t.Error("no answer came from the cache")
			}
			if all := strings.Join(entriesOf(t, s), ""); strings.Contains(all, "made-up") || strings.Contains(all, "team") {
				t.Error("the cache holds readable text")
			}
		})
	}
}

// changeAtRandom returns the command that it has run.
func changeAtRandom(t *testing.T, s *testenv.Sandbox, random *rand.Rand) string {
	t.Helper()
	files := strings.Fields(s.Run("sh", "-c", "find . -type f ! -path './.git/*' ! -name .valtrace.yaml | sort"))
	file, digit := files[random.IntN(len(files))], 1+random.IntN(9)
	const commit = "git add -A; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m x"
	edit := fmt.Sprintf("sed 's/[1-9]/%d/' %s >.git/edited; cat .git/edited >%[2]s", digit, file)
	steps := []string{
		edit, edit, edit, edit, edit + "; " + commit,
		fmt.Sprintf("echo %d >root/size.txt", digit),
		fmt.Sprintf("echo 'replicas: %d' >local.yaml", digit),
		fmt.Sprintf("echo Version %d >>README.md", digit),
		fmt.Sprintf("mv %s %s/moved%d.yaml; git add -A", file, filepath.Dir(file), digit),
		"rm " + file,
		"git reset -q --hard; git clean -qfd",
		"git remote remove origin || git remote add origin https://git.example.com/other.git",
	}
	step := steps[random.IntN(len(steps))]
	s.Run("sh", "-c", step)
	return step
}

func TestWhatTheCacheMustNotAnswer(t *testing.T) {
	t.Parallel()
	s := newFleet(t)
	for _, replicas := range []string{"41", "42"} {
		for _, line := range []string{"-f -", "-f /dev/stdin"} {
			out := s.Run("sh", "-c", "echo 'replicas: "+replicas+"' | helm-valtrace trace ./charts/shop "+line)
			equal(t, "whether "+line+" is read", true, strings.Contains(out, replicas))
		}
	}
	s.Run("helm-valtrace", "apps", "--offline", "--show-secrets")
	s.Run("helm-valtrace", "apps", "--offline", "--no-cache")
	equal(t, "the entries", 0, len(entriesOf(t, s)))

	want := s.Run("helm-valtrace", "apps", "--offline")
	names, _ := filepath.Glob(filepath.Join(resultsOf(s), "*"))
	equal(t, "the entries of a render, a question and its answer", 3, len(names))
	for _, name := range names {
		testenv.Check(t, os.Truncate(name, 40))
		equal(t, "the answer beside a damaged entry", want, s.Run("helm-valtrace", "apps", "--offline"))
	}

	// A change could commit an entry there.
	s.Setenv("HELM_CACHE_HOME", filepath.Join(s.Dir, ".cache"))
	s.Run("helm-valtrace", "apps", "--offline")
	equal(t, "the entries inside the repository", 0, len(entriesOf(t, s)))
}
