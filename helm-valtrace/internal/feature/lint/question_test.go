package lint

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

func TestAKeyThatAParentHandsDownIsOnlyANote(t *testing.T) {
	for line, want := range map[string]diag.Severity{
		`{{- toYaml (omit $.Values "apps") | nindent 8 }}`: diag.Info,
		`{{ .Values | toYaml | indent 8 }}`:                diag.Info,
		`{{ toYaml .Values }}`:                             diag.Info,
		`replica: "{{ toYaml .Values }}"`:                  diag.Warning,
		`{{ toYaml .Values.shop | indent 8 }}`:             diag.Warning,
		`replica: {{ index .Values "shop" | quote }}`:      diag.Warning,
	} {
		files := &source.Set{}
		files.Add("app.yaml", []byte(line))
		finding := diag.Warnf(diag.InFile("app.yaml").At(1, 1), "unknown").Under("unknown-key", "replica")
		ExcuseHandedDown(diag.List{finding}, files)
		if finding.Severity != want {
			t.Errorf("%s: %s, want %s", line, finding.Severity, want)
		}
	}
}

func TestUncheckedCountsEachAppOnce(t *testing.T) {
	r := Report{Failures: diag.List{{Apps: []string{"a", "b"}}, {Apps: []string{"a"}}}}
	if got := r.Unchecked().Error(); !strings.HasPrefix(got, "2 apps could not") {
		t.Error(got)
	}
}
