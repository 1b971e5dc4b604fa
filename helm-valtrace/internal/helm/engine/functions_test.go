package engine

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"text/template"
	_ "unsafe" // for the tables, which Helm does not export

	"github.com/Masterminds/sprig/v3"
	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
)

//go:linkname functionsOfHelm3 helm.sh/helm/v3/pkg/engine.funcMap
func functionsOfHelm3() template.FuncMap

//go:linkname functionsOfHelm4 helm.sh/helm/v4/pkg/engine.funcMap
func functionsOfHelm4() template.FuncMap

// Replays reports whether a render is replay's own, and is not left to Helm's engine.
func Replays(e Engine, chart *Chart, user map[string]any) bool {
	program, dot, err := newRenderer(e, chart, RenderOptions{}).prepare(e.Compute(chart, user))
	return err == nil && !program.Run(dot, replay.Mode{}).Unsure
}

func chartOf(text string, defaults map[string]any) *Chart {
	return &Chart{
		Metadata: &Metadata{APIVersion: "v2", Name: "app", Version: "1.0.0"}, Values: defaults,
		Templates: []*File{{Name: "templates/a.yaml", Data: []byte(text)}},
	}
}

func TestReplayHasTheFunctionsOfEachLinkedHelm(t *testing.T) {
	all := sprig.TxtFuncMap()
	maps.Copy(all, functionsOfHelm3())
	maps.Copy(all, functionsOfHelm4())
	for major, functions := range map[int]template.FuncMap{3: functionsOfHelm3(), 4: functionsOfHelm4()} {
		for name := range all {
			chart := chartOf("{{ if false }}{{ "+name+" }}{{ end }}", nil)
			if _, want := functions[name]; Replays(New(major), chart, nil) != want {
				t.Errorf("Helm %d has %s: %v, and replay differs", major, name, want)
			}
		}
	}
}

func TestHelmsOwnFunctionsGiveTheSameInReplay(t *testing.T) {
	ofSprig := sprig.TxtFuncMap()
	for name := range functionsOfHelm4() {
		if ofSprig[name] != nil && !strings.Contains(name, "Json") {
			continue
		}
		for _, arguments := range []string{
			`"90m"`, `90`, `.Values.none`, `"a: 1"`, `"a = 1"`, `"[1]"`, `"{"`, `(dict "a" (list 1.5))`, `"61s" "1m"`,
		} {
			chart := chartOf("{{ $r := "+name+" "+arguments+" }}{{ $r }} {{ typeOf $r }}", nil)
			want, wantErr := RenderPinnedByHelm(New(4), chart, nil, RenderOptions{}, FirstSeed)
			got, err := RenderPinned(New(4), chart, nil, RenderOptions{}, FirstSeed)
			if diff := cmp.Diff(want, got); diff != "" || (err == nil) != (wantErr == nil) {
				t.Errorf("%s %s: %v, and Helm says %v\n%s", name, arguments, err, wantErr, diff)
			}
		}
	}
}

func TestATplThatCallsItselfIsAnError(t *testing.T) {
	const text = `{{ define "again" }}{{ tpl .Values.a . }}{{ end }}a: {{ tpl .Values.a . }}`
	for _, value := range []string{`{{ tpl .Values.a . }}`, `{{ template "again" . }}`, `{{ include "again" . }}`} {
		for _, e := range []Engine{New(3), New(4)} {
			chart := chartOf(text, map[string]any{"a": value})
			_, quick := RenderPinned(e, chart, nil, RenderOptions{}, FirstSeed)
			_, slow := RenderPinnedByHelm(e, chart, nil, RenderOptions{}, FirstSeed)
			_, whole := NewProber(e, chart, nil, RenderOptions{}).Template()
			for _, err := range []error{quick, slow, whole} {
				isPlaced := strings.HasPrefix(fmt.Sprint(err), "template: app/templates/a.yaml:1:")
				if !errors.Is(err, replay.ErrEndless) || len(err.Error()) > 200 || !isPlaced {
					t.Errorf("%s in Helm %d: %.300v", value, e.Major(), err)
				}
			}
		}
	}
}

func TestRendersLeaveTheSyntaxAsItIsWritten(t *testing.T) {
	const text = `{{range .Values.l}}{{if .a}}{{template "t" (index $.Values.l 0).a}}{{else}}{{.b | quote}}{{end}}{{end}}`
	item := map[string]any{"a": "x"}
	chart := chartOf(`{{define "t"}}{{.}}{{end}}`+text, map[string]any{"l": []any{item}})
	chart.cache = &replay.Cache{}
	pinned, err := NewProber(New(4), chart, nil, RenderOptions{}).Render(map[string]any{"l": []any{item, item}}, FirstSeed)
	if err != nil || pinned.Files["app/templates/a.yaml"] != "xx" {
		t.Fatal(pinned, err)
	}
	if trees, _ := chart.Syntax(chart.Templates[0]); trees["templates/a.yaml"].Root.String() != text {
		t.Error(trees["templates/a.yaml"].Root)
	}
}

func TestAFileMayDefineATemplateOfItsOwnName(t *testing.T) {
	for _, name := range []string{"templates/a.yaml", "app/templates/a.yaml"} {
		chart := chartOf(`{{ define "`+name+`" }}defined{{ end }}`, nil)
		want, _ := RenderPinnedByHelm(New(4), chart, nil, RenderOptions{}, FirstSeed)
		if got, err := RenderPinned(New(4), chart, nil, RenderOptions{}, FirstSeed); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v, %v, and Helm gives %v", name, got, err, want)
		}
	}
}
