package random_test

import (
	"fmt"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/analysis/random"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
)

const (
	secret  = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n"
	madeUp  = "data:\n  password: {{ .Values.auth.password | default (randAlphaNum 8) | b64enc }}\n"
	lookup  = `{{ $old := lookup "v1" "Secret" .Release.Namespace "db" }}` + "\n"
	keptOld = `data:
  password: {{ .Values.auth.password | b64enc | default (dig "data" "password" "" $old) | default (randAlpha 8 | b64enc) }}
`
)

func TestFindings(t *testing.T) {
	for name, test := range map[string]struct {
		template, values string
		templated        bool
		// want is the findings, as severity, key and keeper.
		want []string
	}{
		"empty password":             {template: secret + madeUp, want: []string{"warning auth.password "}},
		"password that is set":       {template: secret + madeUp, values: "auth: {password: x}"},
		"kept by lookup":             {template: lookup + secret + keptOld, want: []string{"info auth.password lookup"}},
		"lookup under Argo CD":       {template: lookup + secret + keptOld, templated: true, want: []string{"warning auth.password lookup"}},
		"lookup of another Secret":   {template: `{{ $old := lookup "v1" "Secret" "default" "other" }}` + "\n" + secret + keptOld, want: []string{"warning auth.password "}},
		"only at the install":        {template: "{{ if .Release.IsInstall }}\n" + secret + madeUp + "{{ end }}", want: []string{"info auth.password install"}},
		"install hook":               {template: secret + "  annotations: {helm.sh/hook: pre-install}\n" + madeUp, want: []string{"info auth.password install"}},
		"test hook":                  {template: secret + "  annotations: {helm.sh/hook: test}\n" + madeUp},
		"key that values.yaml lacks": {template: secret + "stringData:\n  a: {{ .Values.auth.token | default uuidv4 }}", want: []string{"warning auth.token "}},
		"a key that takes the Secret away": {
			template: "{{ if not .Values.auth.adminSecret }}\n" + secret + madeUp + "{{ end }}", want: []string{"warning auth.password "}},
		"no key":                {template: secret + "  annotations: {at: {{ now | quote }}}", want: []string{"info  "}},
		"drawn and not printed": {template: "{{ $unused := randAlpha 3 }}\n" + secret},
	} {
		t.Run(name, func(t *testing.T) {
			traced := provenancetest.New(t, 4, provenancetest.Files{
				"app/values.yaml": "auth: {password: '', user: ''}", "app/templates/a.yaml": test.template, "mine.yaml": test.values,
			}).Trace(target.Flags{Files: []string{"mine.yaml"}})
			options := engine.RenderOptions{Name: "app", Namespace: "default"}
			fields, err := random.Search{Trace: traced, Options: options, Reads: references.Scan(t.Context(), traced)}.Find()
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for i, finding := range random.Findings(fields, test.templated) {
				got = append(got, fmt.Sprintf("%s %s %s", finding.Severity, finding.Key, fields[i].KeptBy))
			}
			provenancetest.Equal(t, "findings", test.want, got)
		})
	}
}
