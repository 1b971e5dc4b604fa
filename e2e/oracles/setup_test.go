// Package oracles_test compares what valtrace reads from a repository with flux, helmfile and kustomize themselves.
package oracles_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/internal/testenv"
)

type tree = map[string]any

func newUser(t testing.TB, tools ...string) *testenv.Sandbox {
	t.Helper()
	s := testenv.NewHelmUser(t, 4)
	for _, tool := range tools {
		s.Link(tool, testenv.Tool(t, tool))
	}
	return s
}

func TestScripts(t *testing.T) {
	newUser(t, "helmfile", "kustomize", "sops", "age-keygen").Scripts(t, "testdata")
}

// repository writes one random repository.
type repository struct {
	*testenv.Sandbox
	t *testing.T
	*rand.Rand
	// scalars are written now and then in place of a word that occurs only once.
	scalars []string
	words   int
}

// eachSeed runs a test on a few repositories, or on as many as SEEDS says.
func eachSeed(t *testing.T, tool string, test func(*repository)) {
	t.Helper()
	seeds, err := strconv.Atoi(os.Getenv("SEEDS"))
	if err != nil {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			test(&repository{
				Sandbox: newUser(t, tool), t: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)),
				scalars: []string{"yes", "1.10", "10000000", `"007"`, "0o17", "true", `""`, "null", "2024-01-02"},
			})
		})
	}
}

func (r *repository) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r *repository) word() string {
	r.words++
	return fmt.Sprintf("w%dx", r.words)
}

// values returns YAML lines. Each key keeps its shape in all layers, as the tools refuse some changes of shape.
func (r *repository) values(indent int) string {
	pad := strings.Repeat(" ", indent)
	text := pad + "a: " + r.word() + "\n"
	for _, key := range []string{"b", "c"} {
		if r.IntN(2) == 0 {
			text += pad + key + ": " + r.pick(r.word(), r.pick(r.scalars...)) + "\n"
		}
	}
	if r.IntN(2) == 0 {
		text += fmt.Sprintf("%slist: [%s, %s]\n", pad, r.word(), r.word())
	}
	for _, key := range []string{"m", "k"} {
		switch r.IntN(4 + 3*indent) {
		case 0, 1, 2:
			text += pad + key + ":\n" + r.values(indent+2)
		case 3:
			text += pad + key + ": {}\n"
		}
	}
	return text
}

func indented(text string, indent int) string {
	pad := strings.Repeat(" ", indent)
	return pad + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+pad) + "\n"
}

func (r *repository) writeChart(dir string) {
	r.Write(dir+"/Chart.yaml", "apiVersion: v2\nname: probe\nversion: 1.0.0\n")
	r.Write(dir+"/values.yaml", r.values(0))
	r.Write(dir+"/templates/probe.yaml", testenv.Probe)
}

// check compares one release with the oracle's values, and each origin with the line that it names.
func (r *repository) check(want tree, args ...string) {
	r.t.Helper()
	args = append([]string{"valtrace", "trace", "--offline", "--show-secrets", "-o", "json"}, args...)
	got := testenv.Decode[struct {
		Values tree
		Keys   []struct {
			Key    string
			Value  any
			Origin struct {
				Source, Via string
				Line        int
			}
		}
	}](r.t, r.Run("helm", args...))
	if diff := cmp.Diff(want, got.Values); diff != "" {
		r.t.Errorf("%s (-oracle +ours):\n%s", args, diff)
	}
	for _, key := range got.Keys {
		lines := strings.Split(testenv.ReadFile(r.t, filepath.Join(r.Dir, key.Origin.Source)), "\n")
		line := lines[max(key.Origin.Line, 1)-1]
		word, _ := key.Value.(string)
		isWord := strings.HasPrefix(word, "w") && strings.HasSuffix(word, "x")
		isFilledIn := key.Origin.Via == "substitution" && strings.Contains(line, "${") ||
			key.Origin.Via == "template" && strings.Contains(line, "{{")
		if key.Origin.Line == 0 || isWord && !isFilledIn && !strings.Contains(line, word) {
			r.t.Errorf("%s: %s = %v is said to be from %+v, which is %q", args, key.Key, key.Value, key.Origin, line)
		}
	}
}
