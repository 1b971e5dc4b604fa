package valtrace_test

import (
	"fmt"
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

func command(s *testenv.Sandbox, line string, args ...string) func() *exec.Cmd {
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
}

// writeLargeChart writes about as many keys and subcharts as kube-prometheus-stack has, and two layers, times scale.
func writeLargeChart(s *testenv.Sandbox, scale int) (args []string) {
	sections := func(indent string, count, keys int, value string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "%ssection%d:\n", indent, i)
			for j := range keys {
				fmt.Fprintf(&text, "%s  # What this key is for, at the length that such comments have.\n%[1]s  key%d: %s\n", indent, j, value)
			}
		}
		return text.String()
	}
	metadata := "apiVersion: v2\nname: big\nversion: 1.0.0\ndependencies:\n"
	for i := range 5 * scale {
		metadata += fmt.Sprintf("- {name: sub%d, version: 1.0.0, condition: sub%[1]d.enabled}\n", i)
		s.Write(fmt.Sprintf("big/charts/sub%d/Chart.yaml", i), fmt.Sprintf("apiVersion: v2\nname: sub%d\nversion: 1.0.0\n", i))
		s.Write(fmt.Sprintf("big/charts/sub%d/values.yaml", i), "enabled: true\n"+sections("", 15, 10, "default"))
	}
	s.Write("big/Chart.yaml", metadata)
	s.Write("big/values.yaml", "global: {env: dev}\n"+sections("", 150*scale, 10, "default"))
	s.Write("big/templates/probe.yaml", testenv.Probe)
	for i := range 2 * scale {
		name := fmt.Sprintf("layer%d.yaml", i)
		s.Write(name, sections("", 5, 5, name)+fmt.Sprintf("sub%d:\n", i)+sections("  ", 5, 5, name))
		args = append(args, "-f", name)
	}
	return append(args, "./big")
}

func BenchmarkGrowth(b *testing.B) {
	for _, scale := range []int{1, 10} {
		s := testenv.NewHelmUser(b, 4)
		args := writeLargeChart(s, scale)
		for _, line := range []string{"trace --all -o json", "lint --fail-on never", "tidy"} {
			b.Run(fmt.Sprintf("%s/%dx", strings.Fields(line)[0], scale), func(b *testing.B) {
				testenv.Race(b, command(s, "helm-valtrace "+line, args...), command(s, "helm template", args...))
			})
		}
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
