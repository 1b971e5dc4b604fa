package valtrace_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/lists"
)

// BenchmarkFloor times what no change to the plugin could save, beside the peers of the other benchmarks.
func BenchmarkFloor(b *testing.B) {
	floor := filepath.Join(b.TempDir(), "floor")
	build := exec.CommandContext(b.Context(), "go", "build", "-buildvcs=false", "-o", floor, "./helm-valtrace/internal/helm/floor")
	build.Dir = testenv.Path()
	testenv.Check(b, build.Run())

	b.Run("one-chart", func(b *testing.B) {
		s, chart := testenv.NewHelmUser(b, 4), prometheusStack(b, wholeCharts(b))
		file := filepath.Join(chart, "ci", "03-non-defaults-values.yaml")
		peer := warm(s, "helm template --kube-version 1.34.0", chart, "-f", file)
		b.Run("start", func(b *testing.B) { testenv.Race(b, warm(s, "helm-valtrace version"), peer) })
		for _, work := range []string{"merge", "secrets"} {
			b.Run(work, func(b *testing.B) { testenv.Race(b, warm(s, floor+" "+work, chart+","+file), peer) })
		}
	})
	b.Run("hundred-apps", func(b *testing.B) {
		s := testenv.NewHelmUser(b, 4)
		templates := writeHundredApps(b, s)
		releases := lists.Map(templates, func(line string) string {
			words := strings.Fields(line)
			return strings.Join([]string{words[3], words[7], words[9]}, ",")
		})
		testenv.RaceSlowPeer(b, warm(s, floor+" template", releases...), warm(s, "sh -c", loopOver(templates)))
	})
	b.Run("launch", func(b *testing.B) {
		s := cloneOf(b, "govuk-helm-charts")
		testenv.Race(b, warm(s, "helm valtrace version"), warm(s, "helm valtrace apps --from . --offline --no-cache"))
	})
}
