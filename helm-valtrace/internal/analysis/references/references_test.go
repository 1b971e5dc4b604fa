package references_test

import (
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/values"
)

func TestWhatATemplateReads(t *testing.T) {
	for _, test := range []struct {
		template string
		want     references.Verdict
		prints   bool
	}{
		{`{{ .Values.a.b }}`, references.Named, true},
		{`{{ .Values.a.c }}`, references.Unread, false},
		{`{{ .Values.a.b | int }}`, references.Named, false},
		{`{{ if .Values.a }}x{{ end }}`, references.Unread, false},
		{`{{ with .Values.a }}{{ .b | quote }}{{ end }}`, references.Named, true},
		{`{{ $v := .Values.x }}{{ if true }}{{ $v = .Values.a }}{{ end }}{{ $v.b }}`, references.Named, true},
		{`{{ index .Values "a" "b" }}`, references.Named, true},
		{`{{ dig "a" "b" 0 .Values.AsMap }}`, references.Named, true},
		{`{{ toYaml .Values.a }}`, references.Passed, false},
		{`{{ range .Values.a }}{{ . }}{{ end }}`, references.Passed, true},
		{`{{ toYaml .Values | sha256sum }}`, references.Maybe, false},
		{`{{ define "n" }}{{ .v.b }}{{ end }}{{ include "n" (dict "v" .Values.a) }}`, references.Named, true},
		{`{{ define "x.n" }}{{ .c }}{{ end }}{{ define "y" }}{{ .b }}{{ end }}
		{{ include (printf "%s.n" "x") .Values.a }}`,
			references.Unread, false},
		{`{{ define "n" }}{{ include "n" .deeper }}{{ end }}{{ include "n" .Values.x }}`, references.Unread, false},
		{`{{ broken`, references.Maybe, false},
	} {
		chart := &engine.Chart{Templates: []*engine.File{{Name: "templates/a.yaml", Data: []byte(test.template)}}}
		index := references.Scan(t.Context(), &provenance.Trace{Chart: &provenance.Chart{Chart: chart}})
		key := values.Path{"a", "b"}
		if index.Of(key) != test.want || index.Prints(key) != test.prints {
			t.Errorf("%s: verdict %d, prints %v", test.template, index.Of(key), index.Prints(key))
		}
	}
}
