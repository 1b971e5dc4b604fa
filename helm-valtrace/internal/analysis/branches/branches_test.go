package branches_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"kustz-valtrace/helm-valtrace/internal/analysis/branches"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/source"
)

func release(t *testing.T, edited, other string) branches.Release {
	t.Helper()
	dir, e := t.TempDir(), engine.New(4)
	err := os.CopyFS(dir, fstest.MapFS{
		"Chart.yaml":           {Data: []byte("{apiVersion: v2, name: a, version: 1.0.0}")},
		"values.yaml":          {Data: []byte("{up: true, down: false, map: {down: false}, list: [1]}")},
		"templates/a.yaml":     {Data: []byte(edited)},
		"templates/other.yaml": {Data: []byte(other)},
	})
	if err != nil {
		t.Fatal(err)
	}
	chart, err := engine.Load(e, dir, "a", &source.Set{})
	if err != nil {
		t.Fatal(err)
	}
	return branches.Release{Engine: e, Chart: chart, Part: chart, Options: engine.RenderOptions{Name: "a"}}
}

// In each template, the edit turns OLD into NEW.
func TestAnEditIsUnseenOnlyBehindAnOpenCondition(t *testing.T) {
	short := strings.NewReplacer("HAS", `(.Capabilities.APIVersions.Has "x/v1")`, "LOOK", `(lookup "v1" "Secret" "a" "a")`)
	for _, c := range []struct {
		edited, other string
		want          branches.Open
	}{
		{`{{if HAS}}a: OLD{{end}}`, "", branches.APIs},
		{`{{if not HAS}}a: OLD{{end}}`, "", ""},
		{`{{if HAS}}a: b # OLD{{/* OLD */}}{{end}}`, "", ""},
		{`{{if HAS}}a: b{{end}}c: OLD`, "", ""},
		{`{{if .Capabilities.APIVersions.Has "v1"}}a: b{{else}}a: OLD{{end}}`, "", ""},
		{`{{if and .Values.up HAS}}a: OLD{{end}}`, "", branches.APIs},
		{`{{if and HAS .Values.down}}a: OLD{{end}}`, "", ""},
		{`{{if or .Values.up LOOK}}{{else}}a: OLD{{end}}`, "", ""},
		{`{{if .Values.down}}{{if HAS}}a: OLD{{end}}{{end}}`, "", ""},
		{`{{if HAS}}{{with .Values.map}}{{if .down}}a: OLD{{end}}{{end}}{{end}}`, "", ""},
		{`{{if HAS}}{{range $i := .Values.list}}{{if $i}}a: { {{- "OLD"}}}{{end}}{{end}}{{end}}`, "", branches.APIs},
		{`{{if .Values.down}}{{else if HAS}}{{if not LOOK}}a: OLD{{end}}{{end}}`, "", branches.APIs},
		{`{{$s := LOOK}}{{with $s}}{{$d := .data}}{{if $d.a}}a: OLD{{end}}{{end}}`, "", branches.Lookup},
		{`{{$on := false}}{{if LOOK}}{{$on = true}}{{end}}{{if $on}}a: OLD{{end}}`, "", branches.Lookup},
		{`{{if not (lookup "v1" "Secret" "a" "OLD")}}a: b{{end}}`, "", branches.Lookup},
		{`a: {{ternary "OLD" "b" (gt (now | date "2006") "2020")}}`, "", branches.Chance},
		{`{{if .Release.IsUpgrade}}a: OLD{{end}}`, "", branches.Upgrade},
		{`{{if semverCompare "<1.19" .Capabilities.KubeVersion.Version}}a: OLD{{end}}`, "", branches.KubeVersion},
		{`{{if include "has" .}}a: OLD{{end}}`, `{{define "has"}}{{if HAS}}true{{end}}{{end}}`, branches.APIs},
		{`{{define "a"}}OLD{{end}}`, `{{if HAS}}a: {{include "a" .}}{{end}}`, branches.APIs},
		{`{{define "a"}}OLD{{end}}`, `{{if .Values.down}}a: {{include "a" .}}{{end}}{{if HAS}}b: c{{end}}`, ""},
	} {
		old, other := short.Replace(c.edited), short.Replace(c.other)
		edit := branches.Edit{
			Old: release(t, old, other), Now: release(t, strings.ReplaceAll(old, "OLD", "NEW"), other),
			Name: "templates/a.yaml", IsIdle: true,
		}
		if got := edit.Unseen(); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.edited, c.other, got, c.want)
		}
	}
}
