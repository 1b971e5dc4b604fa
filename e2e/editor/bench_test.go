package editor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kustz-valtrace/internal/testenv"
)

const (
	stack  = "kube-prometheus-stack"
	edited = "values/app0.yaml"
)

// writeFleet writes 200 apps of Argo CD. The first has the stack, and the others share the rest of VALTRACE_CORPUS too.
func writeFleet(b *testing.B) *testenv.Sandbox {
	b.Helper()
	corpus := os.Getenv("VALTRACE_CORPUS")
	if _, err := os.Stat(filepath.Join(corpus, stack, "templates")); corpus == "" || err != nil {
		b.Skip("VALTRACE_CORPUS has no whole " + stack)
	}
	s, charts := testenv.NewHelmUser(b, 4), []string{stack}
	all, _ := filepath.Glob(filepath.Join(corpus, "*", "templates"))
	for _, templates := range all {
		charts = append(charts, filepath.Base(filepath.Dir(templates)))
		s.CopyIn(filepath.Dir(templates), "charts/"+charts[len(charts)-1])
	}
	for i := range 200 {
		s.Write(fmt.Sprintf("values/app%d.yaml", i), "")
		s.Write(fmt.Sprintf("apps/app%d.yaml", i), fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\n"+
			"metadata: {name: app%d}\nspec:\n  source:\n    repoURL: https://git.example.com/r.git\n    path: charts/%s\n"+
			"    helm: {valueFiles: [/values/app%[1]d.yaml]}\n", i, charts[i%len(charts)]))
	}
	s.Write(edited, testenv.ReadFile(b, corpus, stack, "ci", "03-non-defaults-values.yaml"))
	s.CommitAll()
	return s
}

// version is the values with two keys on top, one of which changes with each edit.
func version(saved string, n int) string {
	return fmt.Sprintf("kubeTargetVersionOverride: 1.34.%d\ncoreDns:\n  service:\n    port: %d\n    \n", n, 1000+n) +
		regexp.MustCompile(`(?m)^coreDns:\n( .*\n)*`).ReplaceAllString(saved, "")
}

// BenchmarkEditor times each answer beside one helm template of the stack. They take turns.
func BenchmarkEditor(b *testing.B) {
	s := writeFleet(b)
	e := start(b, s)
	saved, times := e.saved(edited), map[string][]float64{}
	timed := func(name string, work func()) {
		begun := time.Now()
		work()
		times[name] = append(times[name], time.Since(begun).Seconds()*1000)
	}
	hover := func(line int) func() {
		return func() {
			if text := e.hover(edited, line, 4); !strings.Contains(text, "**wins**") {
				b.Fatalf("the hover is %q", text)
			}
		}
	}
	complete := func() {
		if len(e.offers(edited, 4, 4)) == 0 {
			b.Fatal("nothing is offered")
		}
	}
	timed("open", func() { e.Check(edited, version(saved, 0)) })
	for n := 1; b.Loop(); n++ {
		timed("findings", func() { e.Check(edited, version(saved, n)) })
		timed("hover-at-once", hover(3))
		timed("completion", func() {
			e.Type(edited, version(saved, n)+"\n")
			complete()
		})
		e.Findings(edited)
		time.Sleep(time.Second) // as the hand goes to the mouse
		timed("hover", hover(3))
		timed("template", func() { s.Run("helm", "template", "charts/"+stack, "--kube-version", "1.34.0", "-f", edited) })
	}
	median := func(name string) float64 { return slices.Sorted(slices.Values(times[name]))[len(times[name])/2] }
	for _, name := range []string{"open", "findings", "hover", "hover-at-once", "completion"} {
		b.ReportMetric(median(name)/median("template"), name+"-x-peer")
	}
	b.ReportMetric(median("template"), "peer-ms")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkEditorMemory waits for the findings of each of 1,000 edits, and reports the memory as Linux counts it.
func BenchmarkEditorMemory(b *testing.B) {
	s := writeFleet(b)
	e := editor{s.StartEditor(b, "helm-valtrace", "lsp", "--offline"), b, s.Dir}
	saved := e.saved(edited)
	megabytes := func(field string) float64 {
		status := testenv.ReadFile(b, "/proc", strconv.Itoa(e.Server.Process.Pid), "status")
		kilobytes, err := strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(status)[1], 64)
		testenv.Check(b, err)
		return kilobytes / 1024
	}
	edits := 0
	for b.Loop() { // the edits are the same however often this is asked to run
		for ; edits < 1000; edits++ {
			if e.Check(edited, version(saved, edits)); edits%10 == 0 {
				e.hover(edited, 3, 4)
			}
			if done := edits + 1; done == 100 || done == 500 || done == 1000 {
				defer b.ReportMetric(megabytes("VmRSS"), fmt.Sprint("MB-after-", done))
			}
		}
	}
	b.ReportMetric(megabytes("VmHWM"), "peak-MB")
	b.ReportMetric(0, "ns/op")
}
