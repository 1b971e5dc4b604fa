package probe

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// analyse takes a chart of one object, whose spec is the template.
func analyse(template string, user map[string]any) (*Analysis, []values.Key) {
	text := "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  " + template + "\n"
	chart := &engine.Chart{
		Metadata:  &engine.Metadata{APIVersion: "v2", Name: "app", Version: "1.0.0"},
		Templates: []*engine.File{{Name: "templates/pod.yaml", Data: []byte(text)}},
	}
	root := values.FromPlain(user, diag.InFile("values.yaml"))
	traced := &provenance.Trace{
		Chart: &provenance.Chart{Chart: chart, Engine: engine.New(4)},
		User:  &layer.Stack{Values: user, Root: root}, Values: user, Root: root,
	}
	var keys []values.Key
	for _, name := range root.Names() {
		keys = append(keys, root.Fields[name].AsKey(values.Path{name}))
	}
	return New(traced, engine.RenderOptions{Name: "r"}), keys
}

func everyKey(values.Key) bool { return true }

func TestJudge(t *testing.T) {
	for _, test := range []struct {
		template string
		value    any
		want     string
	}{
		{`x: {{ .Values.a }}`, "text", "decides spec.x"},
		{`x: {{ .Values.a }}`, int64(1), "decides spec.x"},
		{`x: {{ .Values.a | sha256sum }}`, "text", "decides spec.x"},
		{`x: {{ semverCompare "<2" .Values.a }}`, "1.0.0", "decides spec.x"},
		{`x: [{name: {{ .Values.a }}}, {name: b}]`, "text", "decides spec.x[0].name"},
		{`x: [{{ if .Values.a }}a, {{ end }}b]`, true, "decides spec.x[0]"},
		{`x: [{{ if .Values.a }}a, {{ end }}b]`, false, "decides spec.x"},
		{`x: [{{ if .Values.a }}a, b{{ else }}b, a{{ end }}]`, true, "decides spec.x"},
		{`{ x: 1, {{ if .Values.a }}z: 1{{ end }} }`, false, "decides spec.z(absent)"},
		{`{{ .Values.a }}: 1`, "x", "decides spec.x"},
		{`x: {{ randAlpha 3 }}{{ .Values.a }}`, "text", "decides"},
		{`x: 1 # {{ .Values.a }}`, "text", "decides"},
		{`x: 1{{ $_ := required "need a" .Values.a }}`, "text", "checked"},
		{`x: 1{{ if false }}{{ .Values.a }}{{ end }}`, "text", "inactive"},
		{`x: 1`, "text", "unread"},
	} {
		analysis, keys := analyse(test.template, map[string]any{"a": test.value})
		verdicts, err := analysis.Judge(workers.WithLimit(t.Context(), 4), keys, everyKey)
		if err != nil {
			t.Fatalf("%s: %v", test.template, err)
		}
		got := string(verdicts[0].Status)
		for _, effect := range verdicts[0].Effects {
			got += " " + effect.Field
			if effect.Absent {
				got += "(absent)"
			}
		}
		if got != test.want {
			t.Errorf("%s with %v: got %q, want %q", test.template, test.value, got, test.want)
		}
	}
}

func TestBlameListsTheKeysOfEachField(t *testing.T) {
	const template = "z: {{ .Values.b }}\n  x: {{ .Values.a }}-{{ .Values.b }}"
	analysis, keys := analyse(template, map[string]any{"a": "s", "b": "t"})
	verdicts, judgeErr := analysis.Judge(t.Context(), keys, everyKey)
	manifests, err := analysis.Manifests()
	if err := errors.Join(judgeErr, err); err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, mark := range Blame(manifests, verdicts) {
		got += strings.Split(mark.In.Text, "\n")[mark.Line-1]
		for _, key := range mark.Keys {
			got += fmt.Sprintf(" <%s>", key.Key)
		}
	}
	if want := "  z: t <b>  x: s-t <a> <b>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAKeyThatATemplateGivesTwiceHasOneVerdict(t *testing.T) {
	for range 30 { // the order of a map must not decide
		user := map[string]any{"extra": `level: {{ "debug" }}`, "other": "text"}
		analysis, keys := analyse("level: info\n  x: {{ .Values.other }}\n  {{ tpl .Values.extra . }}", user)
		verdicts, err := analysis.Judge(t.Context(), keys, everyKey)
		if err != nil {
			t.Fatal(err)
		}
		if effects := verdicts[0].Effects; len(effects) != 1 || effects[0].Field != "spec.level" {
			t.Fatalf("extra decides %+v", effects)
		}
	}
}

func TestJudgeStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	analysis, keys := analyse("x: {{ .Values.a }}", map[string]any{"a": "s"})
	_, err := analysis.Judge(ctx, keys, func(values.Key) bool { cancel(); return true })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAMarkerBreaksNeitherYAMLNorTemplates(t *testing.T) {
	for text, want := range map[string]string{
		"web":                "webM",
		"a: \"b\"\nc: [d]\n": "a: \"bM\"\nc: [dM]\n",
		"x-{{ .Name }}":      "xM-{{ .Name }}",
		"{{ .Name }}\n":      "{{ .Name }}M\n",
		"é/":                 "éM/",
	} {
		if got := markText(text, "M"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
