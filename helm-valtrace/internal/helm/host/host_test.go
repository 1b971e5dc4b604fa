package host

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/source"
)

func TestVersion(t *testing.T) {
	t.Setenv("HELM_CACHE_HOME", t.TempDir())
	for tool, want := range map[string]string{"helm3.17": "v3.17", "helm4.2": "v4.2", "helm3": engine.New(3).Version()} {
		for range 2 { // the second answer may come from the cache
			if got := (Helm{Bin: testenv.Tool(t, tool)}).Version(t.Context()); !strings.HasPrefix(got, want) {
				t.Errorf("%s is %q", tool, got)
			}
		}
	}
	provenancetest.Equal(t, "no binary", "", Helm{Bin: "no-such-helm"}.Version(t.Context()))
}

func TestFailureKeepsOnlyHelmsErrorLine(t *testing.T) {
	for output, want := range map[string]string{
		"warning: password is hunter2\nError: no chart\n":                 "no chart",
		"Error: cannot get https://me:hunter2@charts.example/a.tgz?sig=1": "cannot get https://charts.example/a.tgz",
		"password is hunter2": "cannot run Helm for --check-helm: exit status 1",
	} {
		provenancetest.Equal(t, output, want, failure(t.Context(), errors.New("exit status 1"), []byte(output)).Error())
	}
}

func TestBareCopyKeepsOnlyWhatDecidesValues(t *testing.T) {
	chart := provenancetest.New(t, 4, provenancetest.Files{
		"app/Chart.yaml":           provenancetest.ChartYAML("app") + "kubeVersion: '<1.0.0'\n",
		"app/values.yaml":          "a: 1 # as typed\r\n",
		"app/values.schema.json":   "{}",
		"app/templates/a.yaml":     "{{ fail }}",
		"app/charts/db/Chart.yaml": provenancetest.ChartYAML("db"),
	}).Chart()
	dir := t.TempDir()
	if err := writeBare(chart.Chart, dir); err != nil {
		t.Fatal(err)
	}
	bare, err := engine.Load(chart.Engine, dir, dir, &source.Set{})
	if err != nil {
		t.Fatal(err)
	}
	provenancetest.Equal(t, "values.yaml", chart.File("values.yaml"), bare.File("values.yaml"))
	provenancetest.Equal(t, "kubeVersion", "", bare.Metadata.KubeVersion)
	provenancetest.Equal(t, "templates, schema and subcharts", []int{0, 0, 1}, []int{len(bare.Templates), len(bare.Schema), len(bare.Subcharts)})
}

func TestLog(t *testing.T) {
	log := &Log{}
	logger := slog.New(log)
	logger.Warn("before the start")
	log.Start()
	for _, key := range []string{"a", "a", "\xffmap 1"} {
		logger.Warn("skipped", "key", key)
	}
	provenancetest.Equal(t, "lines", []string{"skipped key=a"}, log.Lines())
	for i := range 2 * maxLogLines {
		logger.Warn("line", "number", i)
	}
	provenancetest.Equal(t, "the limit", maxLogLines, len(log.Lines()))
}
