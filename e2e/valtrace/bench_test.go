package valtrace_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func prometheusStack(t testing.TB, charts []string) string {
	t.Helper()
	i := slices.IndexFunc(charts, func(chart string) bool { return filepath.Base(chart) == "kube-prometheus-stack" })
	if i < 0 {
		t.Skip("VALTRACE_CORPUS has no kube-prometheus-stack")
	}
	return charts[i]
}

// command starts with an empty cache each time.
func command(s *testenv.Sandbox, line string, args ...string) func() *exec.Cmd {
	return func() *exec.Cmd {
		_ = os.RemoveAll(resultsOf(s)) // there may be none
		return warm(s, line, args...)()
	}
}

func warm(s *testenv.Sandbox, line string, args ...string) func() *exec.Cmd {
	words := strings.Fields(line)
	return func() *exec.Cmd { return s.Command(words[0], slices.Concat(words[1:], args)...) }
}

// race measures the plugin on its own, and with the start of the Helm that launches it.
func race(b *testing.B, s *testenv.Sandbox, name string, peer func() *exec.Cmd, line string, args ...string) {
	b.Helper()
	b.Run(name+"/alone", func(b *testing.B) { testenv.Race(b, command(s, "helm-valtrace "+line, args...), peer) })
	b.Run(name+"/launched", func(b *testing.B) { testenv.Race(b, command(s, "helm valtrace "+line, args...), peer) })
}

func BenchmarkChart(b *testing.B) {
	s, chart := testenv.NewHelmUser(b, 4), prometheusStack(b, wholeCharts(b))
	const template = "helm template --kube-version 1.34.0"
	bare := copyBare(b, chart)
	race(b, s, "trace-no-templates", command(s, template, bare), "trace --all -o json", bare)
	args := []string{chart, "-f", filepath.Join(chart, "ci", "03-non-defaults-values.yaml")}
	for _, line := range []string{"trace --all -o json", "lint --fail-on never", "explain prometheusOperator.denyNamespaces", "blame"} {
		race(b, s, strings.Fields(line)[0], command(s, template, args...), line, args...)
	}
	b.Run("trace/warm", func(b *testing.B) {
		testenv.Race(b, warm(s, "helm-valtrace trace --all -o json", args...), warm(s, template, args...))
	})
}

// BenchmarkBlame runs on each chart of VALTRACE_CORPUS, with a copy of its whole values.yaml, and with the values
// that people deploy it with, if VALTRACE_VALUES names a folder that has them as CHART.yaml.
func BenchmarkBlame(b *testing.B) {
	s := testenv.NewHelmUser(b, 4)
	for _, chart := range wholeCharts(b) {
		name := filepath.Base(chart)
		measure := func(b *testing.B, line, file string) {
			peer := command(s, "helm template --kube-version 1.34.0", chart, "-f", file)
			if peer().Run() != nil {
				b.Skip("there are no such values that Helm renders")
			}
			testenv.Race(b, command(s, "helm-valtrace "+line, chart, "-f", file), peer)
		}
		const blame = "blame --kube-version 1.34.0"
		theirs := filepath.Join(os.Getenv("VALTRACE_VALUES"), name+".yaml")
		b.Run(name+"/copied", func(b *testing.B) { measure(b, blame, filepath.Join(chart, "values.yaml")) })
		b.Run(name+"/theirs", func(b *testing.B) { measure(b, blame, theirs) })
		b.Run(name+"/trace", func(b *testing.B) { measure(b, "trace", theirs) })
	}
}

func BenchmarkRelease(b *testing.B) {
	s, cluster := testenv.NewHelmUser(b, 4), testenv.StartCluster(b)
	s.Setenv("KUBECONFIG", cluster.Kubeconfig)
	s.CopyLab()
	s.Run("helm", "install", "plat", "./platform", "-f", "values/base.yaml", "-f", "values/prod.yaml")
	both := func(name string) string { return "helm get values " + name + " && helm get values " + name + " --all" }
	race(b, s, "diff", command(s, "sh -c", both("plat")), "diff plat")

	store := storageOf(b, cluster, "default")
	copied, stored := lastRevision(b, store, "plat"), 1
	for _, releases := range []int{100, 500} {
		for ; stored < releases; stored++ {
			for copied.Name, copied.Version = fmt.Sprint("r", stored), 1; copied.Version <= 10; copied.Version++ {
				if err := store.Create(copied); err != nil {
					b.Fatal(err)
				}
			}
		}
		loop := fmt.Sprintf("for r in plat $(seq -f r%%g %d); do %s || exit 2; done", releases-1, both("$r"))
		b.Run(fmt.Sprintf("diff-A/%d", releases), func(b *testing.B) {
			testenv.RaceSlowPeer(b, command(s, "helm valtrace diff -A"), command(s, "sh -c", loop))
		})
	}
}
