package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/target"
)

func chartOfBlocks() provenancetest.Files {
	return provenancetest.Files{
		"app/values.yaml": "resources: {}\ntolerations: []\nnodeSelector: {}\nenv: []\npodLabels: {}\nvars: {}\naffinity: ''\n" +
			"worker: {enabled: false, resources: {}, tolerations: []}\nwidget: {}\n",
		"app/templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {{ toJson .Values.podLabels }}
spec:
  tolerations: {{ toJson .Values.tolerations }}
  nodeSelector: {{ toJson .Values.nodeSelector }}
  affinity: {{ tpl .Values.affinity . | nindent 4 }}
  containers:
    - name: web
      resources: {{ toJson .Values.resources }}
      env:
        - {name: OWN, value: "1"}
        {{- range .Values.env }}
        - {{ toJson . }}
        {{- end }}
        {{- range $name, $value := .Values.vars }}
        - {name: {{ $name }}, value: {{ quote $value }}}
        {{- end }}
    {{- if .Values.worker.enabled }}
    - name: worker
      resources: {{ toJson .Values.worker.resources }}
    {{- end }}
`,
		"app/templates/widget.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: {{ toJson .Values.widget }}",
		"app/crds/widget.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              description: |
                Prose, which is dropped.
              type: object
              properties:
                colour: {type: string}
                description:
                  type: string
`,
	}
}

func TestKubernetesBlocks(t *testing.T) {
	const faulty = "apiVersion: v1\nkind: Service\nmetadata: {name: s}\nspec: {tipe: {{ .Values.type | default `a` }}}"
	for name, test := range map[string]struct {
		values string
		chart  provenancetest.Files
		// want is the findings, as severity, rule, place and fix.
		want []string
	}{
		"clean": {values: "resources: {limits: {cpu: 1}}\nvars: {A: 1}\nwidget: {description: a}"},
		"two unknown fields": {values: "resources:\n  limit: {cpu: 1}\ntolerations:\n- key: a\n  efect: NoSchedule", want: []string{
			"warning kubernetes-field mine.yaml:2 did you mean limits?", "warning kubernetes-field mine.yaml:5 did you mean effect?"}},
		"a level short": {values: "resources:\n  limits: {}\n  memory: 1Gi", want: []string{
			"warning kubernetes-field mine.yaml:3 move it under limits or requests"}},
		"list for a map": {values: "nodeSelector:\n- disk: ssd", want: []string{
			"warning kubernetes-type mine.yaml:1 write it as name: value lines, without the dashes"}},
		"number in a variable": {values: "env:\n- name: A\n  value: a\n- name: B\n  value: 4", want: []string{
			"warning kubernetes-type mine.yaml:5 quote it"}},
		"boolean in a label": {values: "podLabels:\n  a: b\n  mesh: true", want: []string{"warning kubernetes-type mine.yaml:3 quote it"}},
		"inside text": {values: "affinity: |\n  podAffinity: {}\n  nodeAfinity: {}", want: []string{
			"warning kubernetes-field mine.yaml:3 did you mean nodeAffinity?"}},
		"feature that is off": {values: "worker:\n  resources:\n    limit: {cpu: 1}", want: []string{
			"warning kubernetes-field mine.yaml:3 did you mean limits?"}},
		"a form of the chart's own": {
			values: "agent:\n  volumes:\n  - {type: Secret, mountPath: /a}",
			chart:  provenancetest.Files{"app/templates/c.yaml": "{apiVersion: v1, kind: ConfigMap, data: {a: {{ toJson .Values.agent | quote }} } }"}},
		"the chart's CRD": {values: "widget:\n  color: red", want: []string{"warning kubernetes-field mine.yaml:2 did you mean colour?"}},
		"the chart's own fault": {values: "type: b", chart: provenancetest.Files{"app/templates/s.yaml": faulty}, want: []string{
			"info kubernetes-field app/templates/s.yaml tell the chart's maintainers; a strict API server refuses this object"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := chartOfBlocks().With(test.chart).With(provenancetest.Files{"mine.yaml": test.values})
			traced := provenancetest.New(t, 4, files).Trace(target.Flags{Files: []string{"mine.yaml"}})
			findings, err := lint.Run(t.Context(), lint.Input{
				Chart: traced.Chart, User: traced.User, Trace: traced, Schemas: &schema.Set{Offline: true}, Show: provenancetest.Show,
				Render: &engine.RenderOptions{Name: "app", Namespace: "default"},
			})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, f := range findings.Sorted() {
				if strings.HasPrefix(f.Rule, "kubernetes-") {
					got = append(got, fmt.Sprintf("%s %s %s %s", f.Severity, f.Rule, f.Origin, f.Hint))
				}
			}
			provenancetest.Equal(t, "findings", test.want, got)
		})
	}
}
