package valtrace_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/values"
)

type tidyEntry struct{ Key, Reason string }

type tidyReport struct{ Removable, Kept []tidyEntry }

// randomFile writes few names and values in many styles, so that layers often repeat each other.
func randomFile(r *rand.Rand, indent string) string {
	var text strings.Builder
	for _, i := range r.Perm(4)[:1+r.IntN(4)] {
		if r.IntN(4) == 0 {
			text.WriteString([]string{"\n", indent + "# note\n"}[r.IntN(2)])
		}
		text.WriteString(indent + "abcd"[i:i+1] + ":")
		if i < 2 && len(indent) < 4 && r.IntN(8) > 0 {
			text.WriteString("\n" + randomFile(r, indent+"  "))
			continue
		}
		forms := []string{" 1", " 1 # why", " 2", " null", " {}", " {c: 1, d: 2}", " [1]", "\n- 1", " |\n  x\n  # y\n", " &one 1\ne: *one"}
		for j, line := range strings.Split(forms[r.IntN(1+r.IntN(len(forms)))], "\n") {
			if j > 0 {
				text.WriteString(indent)
			}
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

func onlyLinesRemoved(before, after string) bool {
	rest := slices.Collect(strings.Lines(after))
	for line := range strings.Lines(before) {
		if len(rest) > 0 && rest[0] == line {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

func TestTidyKeepsHelmsValues(t *testing.T) {
	eachHelm(t, func(t *testing.T, s *testenv.Sandbox, major int) {
		writeSmallChart(s)
		removed := 0
		for seed := range uint64(35) {
			r, files := rand.New(rand.NewPCG(seed, uint64(major))), map[string]string{}
			for _, name := range []string{"app/values.yaml", "base.yaml", "prod.yaml"} {
				files[name] = randomFile(r, "")
				s.Write(name, files[name])
			}
			// base.yaml may serve on its own elsewhere.
			rendered := func() []string {
				return []string{s.Run("helm", "template", "./app", "-f", "base.yaml"), s.Run("helm", "template", "./app", "-f", "base.yaml", "-f", "prod.yaml")}
			}
			before := rendered()
			removed += len(report[tidyReport](t, s, "tidy", "./app", "-f", "base.yaml", "-f", "prod.yaml", "--write").Removable)
			equal(t, fmt.Sprint("seed ", seed), before, rendered())
			for name, text := range files {
				if now := testenv.ReadFile(t, s.Dir, name); !onlyLinesRemoved(text, now) {
					t.Errorf("seed %d: %s was\n%s\nand is\n%s", seed, name, text, now)
				}
			}
		}
		if removed < 25 {
			t.Errorf("only %d keys were removed", removed)
		}
	})
}

// tenEdits changes ten numbers that are spread over a chart's values.yaml.
func tenEdits(t *testing.T, s *testenv.Sandbox, chart string) (text string, keys []string) {
	t.Helper()
	file := filepath.Join(chart, "values.yaml")
	lines := strings.SplitAfter(testenv.ReadFile(t, file), "\n")
	numbers := slices.DeleteFunc(report[traceReport](t, s, "trace", chart, "--all").Keys, func(key tracedKey) bool {
		_, isNumber := key.Value.(float64)
		return !isNumber || key.Origin.Source != file || key.Origin.Via != ""
	})
	for i := range 10 {
		key := numbers[i*len(numbers)/10]
		lines[key.Origin.Line-1] = regexp.MustCompile(`: \d+`).ReplaceAllString(lines[key.Origin.Line-1], ": 4242")
		keys = append(keys, key.Key)
	}
	return strings.Join(lines, ""), keys
}

func TestCorpusTidyCutsAFullCopyDown(t *testing.T) {
	chart := prometheusStack(t, wholeCharts(t))
	eachHelm(t, func(t *testing.T, s *testenv.Sandbox, _ int) {
		text, edited := tenEdits(t, s, chart)
		s.Write("copy.yaml", text)
		args := []string{chart, "-f", "copy.yaml", "--kube-version", "1.34.0", "--set", "grafana.adminPassword=fixed"}
		before := s.Run("helm", append([]string{"template"}, args...)...)
		for _, more := range [][]string{{"--write"}, {"--write", "--drop-nulls"}} {
			tidied := report[tidyReport](t, s, slices.Concat([]string{"tidy"}, args, more)...)
			text = testenv.ReadFile(t, s.Dir, "copy.yaml")
			var left tree
			if err := yaml.Unmarshal([]byte(text), &left); err != nil {
				t.Fatal(err)
			}
			var keys, nulls []string
			values.Walk(left, func(path values.Path, value any) {
				if value == nil || slices.ContainsFunc(tidied.Kept, func(e tidyEntry) bool { return e.Key == path.String() && e.Reason == "keeps-nulls" }) {
					nulls = append(nulls, path.String())
				} else {
					keys = append(keys, path.String())
				}
			})
			equal(t, "keys", edited, keys)
			equal(t, "nulls that are reported", len(nulls), len(tidied.Kept))
			equal(t, "manifests", before, s.Run("helm", append([]string{"template"}, args...)...))
			t.Logf("%v: %d lines are left, with %d kept for their nulls", more, strings.Count(text, "\n"), len(nulls))
		}
	})
}
