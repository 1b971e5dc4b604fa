package where_test

import (
	"errors"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/feature/where"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/target"
)

const defaults = `global: {tolerations: []}
image: {repository: shop, tag: v1}
pullSecrets: []
web: {tolerations: [], resources: {}, vars: {}, affinity: "", rank: "", podAnnotations: {}, oldNodeSelector: {}}
proxy: {enabled: false, resources: {}}
service: {type: ClusterIP, ip: ""}
ingress: {enabled: false, annotations: {}}
db: {enabled: false}
job: {merge: {}}
`

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata:
      annotations: {{ toJson .Values.web.podAnnotations }}
    spec:
      {{- if .Values.web.oldNodeSelector }}{{ fail "oldNodeSelector is gone" }}{{ end }}
      nodeSelector: {{ toJson .Values.web.oldNodeSelector }}
      tolerations: {{ .Values.web.tolerations | default .Values.global.tolerations | toJson }}
      affinity: {{ tpl .Values.web.affinity . | nindent 8 }}
      {{- with .Values.web.rank }}
      priorityClassName: {{ . }}
      {{- end }}
      hostNetwork: {{ .Values.web.undocumented | default false }}
      imagePullSecrets:
        {{- range .Values.pullSecrets }}
        - name: {{ . }}
        {{- end }}
      containers:
        - name: web
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          resources: {{ toJson .Values.web.resources }}
          env:
            {{- range $name, $value := .Values.web.vars }}
            - {name: {{ $name }}, value: {{ quote $value }}}
            {{- end }}
        {{- if .Values.proxy.enabled }}
        - name: proxy
          resources: {{ toJson .Values.proxy.resources }}
        {{- end }}
`

const others = `apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: {{ .Values.service.type }}
  {{- if eq .Values.service.type "LoadBalancer" }}
  loadBalancerIP: {{ .Values.service.ip }}
  {{- end }}
{{- if .Values.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations: {{ toJson .Values.ingress.annotations }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template:
    spec: {{ merge (dict "tolerations" .Values.global.tolerations) (pick .Values.job.merge "schedulerName") | toJson }}
`

func find(t *testing.T, more provenancetest.Files, field, kind string) (where.Result, error) {
	t.Helper()
	files := provenancetest.Files{
		"app/Chart.yaml":            provenancetest.ChartYAML("app") + "dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]",
		"app/values.yaml":           defaults,
		"app/templates/web.yaml":    deployment,
		"app/templates/others.yaml": others,
		"app/charts/db/Chart.yaml":  provenancetest.ChartYAML("db"),
		"app/charts/db/values.yaml": "tolerations: []",
		"app/charts/db/templates/db.yaml": "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\n" +
			"spec: {template: {spec: {tolerations: {{ toJson .Values.tolerations }} } } }",
	}
	query, err := where.ParseQuery(field)
	if err != nil {
		return where.Result{}, err
	}
	var chooses func(string) bool
	if kind != "" {
		chooses = func(object string) bool { return strings.HasPrefix(object, kind) }
	}
	return where.Search{
		Trace:   provenancetest.New(t, 4, files.With(more)).Trace(target.Flags{}),
		Options: engine.RenderOptions{Name: "app", Namespace: "default"},
		Schemas: &schema.Set{Offline: true},
		Chooses: chooses,
	}.Find(t.Context(), query)
}

func TestFind(t *testing.T) {
	for name, test := range map[string]struct {
		field, kind string
		chart       provenancetest.Files
		// want is the keys in order, each with its switches, and then the objects that have no key.
		want []string
	}{
		"own key, shared key, subchart that is off": {
			field: "tolerations", want: []string{"web.tolerations", "global.tolerations", "db.tolerations db.enabled"}},
		"one object":                {field: "tolerations", kind: "Job", want: []string{"global.tolerations"}},
		"main container first":      {field: "resources", kind: "Deployment", want: []string{"web.resources", "proxy.resources proxy.enabled"}},
		"container by name":         {field: "containers[proxy].resources", kind: "Deployment", want: []string{"proxy.resources proxy.enabled"}},
		"below a key":               {field: "containers[0].resources.limits.memory", kind: "Deployment", want: []string{"web.resources.limits.memory"}},
		"name with dots":            {field: "annotations.prometheus.io/scrape", kind: "Deployment", want: []string{`web.podAnnotations.prometheus\.io/scrape`}},
		"whole path":                {field: "metadata.annotations", kind: "Deployment", want: []string{"none Deployment/web app/templates/web.yaml"}},
		"object that is off":        {field: "annotations", kind: "Ingress", want: []string{"ingress.annotations ingress.enabled"}},
		"map for a list":            {field: "env", kind: "Deployment", want: []string{"web.vars"}},
		"names for references":      {field: "imagePullSecrets", kind: "Deployment", want: []string{"pullSecrets"}},
		"YAML in a text":            {field: "affinity", kind: "Deployment", want: []string{"web.affinity"}},
		"key of another name":       {field: "priorityClassName", kind: "Deployment", want: []string{"web.rank"}},
		"key that values.yaml lack": {field: "hostNetwork", kind: "Deployment", want: []string{"web.undocumented"}},
		"parts of a text":           {field: "image", kind: "Deployment", want: []string{"image.tag", "image.repository"}},
		"switch that is a text":     {field: "loadBalancerIP", want: []string{"service.ip service.type=LoadBalancer"}},
		"map that is merged in":     {field: "schedulerName", kind: "Job", want: []string{"job.merge.schedulerName"}},
		"field of an item":          {field: "effect", kind: "Job", want: []string{"global.tolerations"}},
		"letter case":               {field: "priorityclassname", kind: "Deployment", want: []string{"web.rank"}},
		"key that the chart fails":  {field: "nodeSelector", kind: "Deployment", want: []string{"none Deployment/web app/templates/web.yaml"}},
		"key that the schema refuses": {
			field: "tolerations", kind: "Deployment", want: []string{"global.tolerations"},
			chart: provenancetest.Files{"app/values.schema.json": `{"properties": {"web": {"properties": {"tolerations": {"maxItems": 0}}}}}`}},
		"chart that lacks a value": {
			field: "env", kind: "Deployment", want: []string{"web.vars"},
			chart: provenancetest.Files{"app/templates/a.yaml": `# {{ required "a host" .Values.host }}`}},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := find(t, test.chart, test.field, test.kind)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, answer := range result.Answers {
				got = append(got, strings.Join(append([]string{answer.Key}, answer.Needs...), " "))
			}
			for _, one := range result.Unsettable {
				got = append(got, "none "+one.Object+" "+one.Template.String())
			}
			provenancetest.Equal(t, "keys", test.want, got)
		})
	}
}

func TestExampleHoldsItsSwitches(t *testing.T) {
	result, err := find(t, nil, "annotations", "Ingress")
	if err != nil {
		t.Fatal(err)
	}
	const want = "ingress:\n  annotations:\n    example.com/owner: my-team\n  enabled: true\n"
	provenancetest.Equal(t, "example", want, result.Answers[0].Example)
}

func TestRefusals(t *testing.T) {
	for field, want := range map[string]string{
		"": "cannot read the field", "a..b": "cannot read the field", "env[0": "cannot read the field",
		"tolerances": "no object of this chart has",
	} {
		if _, err := find(t, nil, field, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", field, err, want)
		}
	}
	_, err := find(t, provenancetest.Files{"app/templates/a.yaml": "{{ .Values.no.such }}"}, "env", "")
	if !errors.Is(err, where.ErrNoRender) {
		t.Errorf("a chart that does not render: got %v", err)
	}
}
