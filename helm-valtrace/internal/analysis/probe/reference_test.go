package probe

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// newReference returns an Analysis that takes no short cut: Helm's own engine renders the whole chart for each probe,
// and each file that differs is parsed whole.
func newReference(t *provenance.Trace, options engine.RenderOptions) *Analysis {
	a := New(t, options)
	a.render = func(user map[string]any, seed engine.Seed) (*engine.Pinned, error) {
		return engine.RenderPinnedByHelm(t.Chart.Engine, t.Chart.Chart, user, options, seed)
	}
	a.baseline = sync.OnceValues(func() (*baseline, error) {
		base, err := a.renderBaseline()
		base.blocks = nil
		return base, err
	})
	return a
}

// verdictsOf spells each verdict on the user's keys as one line. It returns nil for a chart that does not render.
func verdictsOf(t *testing.T, a *Analysis) (lines []string) {
	t.Helper()
	verdicts, _ := a.Judge(workers.WithLimit(t.Context(), 2), a.trace.User.Root.Keys(), everyKey)
	for _, verdict := range verdicts {
		words := []string{verdict.Key.Key, string(verdict.Status)}
		for _, effect := range verdict.Effects {
			words = append(words, effect.Object+":"+effect.Field+":"+effect.Note(verdict.Value))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

// checkAgainstReference returns the number of verdicts that it has compared.
func checkAgainstReference(t *testing.T, traced *provenance.Trace) int {
	t.Helper()
	options := engine.RenderOptions{Name: "r", Namespace: "n", KubeVersion: "1.34.0"}
	want := verdictsOf(t, newReference(traced, options))
	provenancetest.Equal(t, "verdicts", want, verdictsOf(t, New(traced, options)))
	return len(want)
}

const workload = `kind: Deployment
metadata:
  name: {{ include "name" . }}
  labels: {{- include "labels" . | nindent 4 }}
  annotations:
    about: {{ repeat 300 "x" }}
    checksum: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}
spec:
  {{- if not .Values.autoscale }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  containers:
  - name: main
    image: {{ .Values.global.registry }}/{{ required "give an image" .Values.image }}
    about: {{ repeat 300 "x" }}
    {{- with .Values.env }}
    env: {{- toYaml . | nindent 4 }}
    {{- end }}
`

func TestTheQuickWayEqualsTheReference(t *testing.T) {
	const defaults = `{image: web, replicas: 1, autoscale: false, labels: {}, env: [{name: A, value: "1"}], none: null,
  name: "", config: "a: {{ .Values.replicas }}\nb: 2", unread: 1, secret: {create: true, length: 8}}`
	files := provenancetest.Files{
		"app/Chart.yaml": provenancetest.ChartYAML("app") + "dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]",
		"app/templates/_h.tpl": `{{ define "name" }}{{ .Values.name | default .Chart.Name | trunc 63 }}{{ end }}
			{{ define "labels" }}{{ merge (dict "app" (include "name" .)) .Values.labels | toYaml }}{{ end }}`,
		"app/templates/NOTES.txt":   "{{ .Values.sub.image }}",
		"app/charts/sub/Chart.yaml": provenancetest.ChartYAML("sub"),
		"copied.yaml":               defaults,
		"own.yaml": `{global: {registry: r.test}, labels: {team: a}, name: shop, autoscale: true, replicas: 3,
  sub: {enabled: true, image: cache, env: [], none: x, labels: {team: b}, secret: {create: false, length: 3}}}`,
	}
	for _, chart := range []string{"app/", "app/charts/sub/"} {
		files[chart+"values.yaml"] = "{global: {registry: docker.test}, " + defaults[1:]
		files[chart+"templates/workload.yaml"] = workload
		files[chart+"templates/config.yaml"] = `{kind: ConfigMap, metadata: {name: {{ template "name" . }}},
  data: {{ tpl .Values.config . | fromYaml | toJson }}}`
		files[chart+"templates/secret.yaml"] = `{{ if .Values.secret.create }}{kind: Secret, metadata: {name: s},
  data: {key: {{ randAlpha (int .Values.secret.length) }}}}{{ end }}`
	}
	for _, major := range []int{3, 4} {
		traced := provenancetest.New(t, major, files).Trace(target.Flags{Files: []string{"copied.yaml", "own.yaml"}})
		if compared := checkAgainstReference(t, traced); compared < 15 {
			t.Errorf("Helm %d: only %d verdicts", major, compared)
		}
	}
}

// Each chart gets the longest of its CI files that is short enough for the reference.
func TestCorpusTheQuickWayEqualsTheReference(t *testing.T) {
	dir := os.Getenv("VALTRACE_CORPUS")
	if dir == "" || testing.Short() {
		t.Skip("VALTRACE_CORPUS names no folder of charts")
	}
	folders, _ := filepath.Glob(filepath.Join(dir, "*", "templates"))
	compared := 0
	for i, folder := range folders {
		t.Run(filepath.Base(filepath.Dir(folder)), func(t *testing.T) {
			compared += checkAgainstReference(t, traceWithCIValues(t, engine.New(3+i%2), filepath.Dir(folder)))
		})
	}
	if compared == 0 {
		t.Error("no verdict was compared")
	}
}

func traceWithCIValues(t *testing.T, e engine.Engine, dir string) *provenance.Trace {
	t.Helper()
	const maxBytes = 1000
	var text []byte
	files, _ := filepath.Glob(filepath.Join(dir, "ci", "*.yaml"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); len(data) > len(text) && len(data) <= maxBytes {
			text = data
		}
	}
	if text == nil {
		t.Skip("the chart has no such file")
	}
	chart, err := engine.Load(e, dir, "chart", &source.Set{})
	if err != nil {
		t.Fatal(err)
	}
	placed, err := provenance.Place(t.Context(), e, chart, nil)
	if err != nil {
		t.Fatal(err)
	}
	user := values.FromPlain(provenancetest.Tree(t, string(text)), diag.InFile("ci.yaml"))
	traced, err := provenance.Run(t.Context(), placed, layer.Of(user))
	if err != nil {
		t.Fatal(err)
	}
	return traced
}
