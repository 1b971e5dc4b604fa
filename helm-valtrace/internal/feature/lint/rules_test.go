package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

const dependency = "dependencies:\n- {name: postgres, version: 1.0.0, alias: db, condition: db.enabled}\n"

func chart() provenancetest.Files {
	return provenancetest.Files{
		"app/Chart.yaml":                         provenancetest.ChartYAML("app") + dependency,
		"app/values.yaml":                        "replicas: 1\nimage: {tag: latest}\nenv: []\nglobal: {zone: a}\nlimits: {cpu: 1}\n",
		"app/values.schema.json":                 `{"properties": {"replicas": {"type": "integer"}}}`,
		"app/templates/a.yaml":                   "a: {{ .Values.replicas }} {{ .Values.image.tag }}\nb: {{ toJson .Values.env }}\nc: {{ toJson .Values.limits }}",
		"app/charts/postgres/Chart.yaml":         provenancetest.ChartYAML("postgres"),
		"app/charts/postgres/values.yaml":        "enabled: true\nstorage: 1\n",
		"app/charts/postgres/values.schema.json": `{"properties": {"storage": {"type": "integer"}}}`,
		"app/charts/postgres/templates/a.yaml":   "a: {{ .Values.storage }} {{ .Values.global.zone }}",
	}
}

type ruleTest struct {
	// base and prod are two values files, and set is a --set flag.
	base, prod, set string
	chart           provenancetest.Files
	input           func(*lint.Input)
	// want is the findings, as severity, rule, key and place.
	want []string
}

func ruleTests() map[string]ruleTest {
	return map[string]ruleTest{
		"clean":                        {prod: "replicas: 2\ndb: {storage: 2}\nlimits: {memory: 1}"},
		"wrong type":                   {prod: "replicas: two", want: []string{"error schema replicas prod.yaml:1"}},
		"a tool that skips the schema": {prod: "replicas: two", input: func(in *lint.Input) { in.SkipSchema = true }},
		"subchart off": {base: "db: {enabled: false}", prod: "db: {storage: big}", want: []string{
			"warning disabled-subchart db.storage prod.yaml:1", "warning disabled-subchart-schema db.storage prod.yaml:1"}},
		"subchart off later":     {base: "db: {storage: 2}", prod: "db: {enabled: false}", want: []string{"info disabled-subchart db.storage base.yaml:1"}},
		"quoted condition":       {prod: `db: {enabled: "false"}`, want: []string{"warning condition-not-bool db.enabled prod.yaml:1"}},
		"typo":                   {prod: "replicsa: 2", want: []string{"warning unknown-key replicsa prod.yaml:1"}},
		"dotted key":             {prod: "image.tag: x", want: []string{`warning misplaced-key image\.tag prod.yaml:1`}},
		"real name for an alias": {prod: "postgres: {storage: 2}", want: []string{"warning misplaced-key postgres prod.yaml:1"}},
		"subchart's key":         {prod: "storage: 2", want: []string{"warning misplaced-key storage prod.yaml:1"}},
		"list loses an item":     {base: "env: [{name: A}]", prod: "env: [{name: B}]", want: []string{"warning list-replaced env prod.yaml:1"}},
		"list keeps its items":   {base: "env: [{name: A}]", prod: "env: [{name: A, value: x}, {name: B}]"},
		"text for a map":         {prod: "limits: none", want: []string{"warning type-clash limits prod.yaml:1"}},
		"subchart's global":      {prod: "db: {global: {zone: b}}", want: []string{"warning global-shadowed db.global.zone prod.yaml:1"}},
		"repeated default":       {prod: "replicas: 1", want: []string{"info redundant replicas prod.yaml:1"}},
		"overridden":             {base: "replicas: 2", prod: "replicas: 3", want: []string{"info shadowed replicas base.yaml:1"}},
		"bare key":               {prod: "limits:", want: []string{"warning null-wipes limits prod.yaml:1"}},
		"null on purpose":        {prod: "limits: null"},
		"empty map":              {prod: "limits: {}", want: []string{"warning no-effect limits prod.yaml:1"}},
		"braces in --set":        {set: "env={}", want: []string{"warning no-effect env --set env"}},
		"version as a number":    {prod: "image: {tag: 1.10}", want: []string{"warning yaml-surprise image.tag prod.yaml:1"}},
		"version in quotes":      {prod: `image: {tag: "1.10"}`},
		"word as a boolean":      {prod: "image: {tag: no}", want: []string{"warning yaml-surprise image.tag prod.yaml:1"}},
		"key twice":              {prod: "replicas: 2\nreplicas: 3", want: []string{"warning duplicate-key replicas prod.yaml:2"}},
		"comma in a secret": {
			set: "password=one,two=three", chart: provenancetest.Files{"app/values.yaml": "password: ''"},
			want: []string{"warning split-secret password --set password"}},
		"old subchart": {
			chart: provenancetest.Files{"app/Chart.yaml": provenancetest.ChartYAML("app") + "dependencies:\n- {name: postgres, version: 2.0.0}\n"},
			want:  []string{"warning stale-dependency  app/Chart.yaml:5"}},
		"no lock": {
			chart: provenancetest.Files{"app/Chart.yaml": provenancetest.ChartYAML("app") + "dependencies:\n- {name: postgres, version: 1.0.0, repository: '@own'}\n"},
			want:  []string{"warning lock  app/Chart.yaml:5"}},
		"second document": {prod: "image: {tag: x}\n---\nreplicas: 2", want: []string{"warning helm-major-differs replicas prod.yaml:3"}},
		"denied file": {
			base: "replicas: 2", prod: "image: {tag: x}", input: func(in *lint.Input) { in.DenySources = []string{"ba*.yaml"} },
			want: []string{"error denied-source replicas base.yaml:1"}},
		"text where the schema takes either": {
			chart: provenancetest.Files{"app/values.schema.json": `{"properties": {"limits": {"anyOf": [{"type": "object"}, {"type": "string"}]}}}`},
			prod:  "limits: none", want: []string{"info type-clash limits prod.yaml:1"}},
		"two values that stop the render": {
			chart: provenancetest.Files{"app/templates/b.yaml": "a: {{ range .Values.env }}{{ .name }}{{ end }}\nb: {{ .Values.note }}"},
			prod:  "env: [A]\nnote: 'a: b'\nreplicsa: 2", want: []string{"warning breaks-render env prod.yaml:1",
				"warning breaks-render note prod.yaml:2", "warning unknown-key replicsa prod.yaml:3"}},
		"a switch that needs more values": {
			chart: provenancetest.Files{"app/templates/b.yaml": `{{ if .Values.tls }}a: {{ required "a host" .Values.host }} {{ .Values.cert.name }}{{ end }}`},
			prod:  "tls: true"},
		"too far, into maps that take any name": {
			chart: parts(), prod: "web:\n  labels: {minReplicas: 2, name: shop}\n  annotations: {name: a}\n  config: {minReplicas: 2}",
			want: []string{"warning unknown-key web.labels.minReplicas prod.yaml:2", "warning unknown-key web.annotations.name prod.yaml:3"}},
		"the same name in both places": {chart: parts(), prod: "web: {name: b, annotations: {name: a}}"},
		"blocks of a component that is off": {
			chart: parts(), prod: "web:\n  resources: {cpu: 1}\n  annotations: {port: 80}\n  labels: {port: 80}",
			want: []string{"warning kubernetes-field web.resources.cpu prod.yaml:2", "warning kubernetes-type web.annotations.port prod.yaml:3"}},
		"a helper that fails, and a key that needs another helper": {
			chart: provenancetest.Files{
				"app/templates/_a.tpl": `{{ define "name" }}a{{ end }}{{ define "host" }}{{ .Values.missing.host }}{{ end }}`,
				"app/templates/b.yaml": `{{ if .Values.mode }}a: {{ template "name" }}{{ include "app/templates/z.yaml" . }}{{ end }}`,
				"app/templates/z.yaml": `{{ template "host" . }}`},
			prod: "mode: s3"},
		"a list that meets an empty lookup": {
			chart: provenancetest.Files{"app/templates/b.yaml": `{{ range .Values.users }}a: {{ (lookup "v1" "Secret" "" .).data.key }}{{ end }}`},
			prod:  "users: [a]"},
		"decides nothing": {
			prod: "replicas: 2", want: []string{"info unused replicas prod.yaml:1"},
			input: func(in *lint.Input) {
				in.Verdicts = []probe.Verdict{{Key: in.User.Root.Keys()[0], Status: probe.Inactive}}
			}},
	}
}

// parts has a component that is off. Its template quotes the labels, and not the annotations.
func parts() provenancetest.Files {
	return provenancetest.Files{
		"app/values.yaml": "image: {}\nweb: {enabled: false, name: web, minReplicas: 1, labels: {}, annotations: {}, resources: {}, config: {}}",
		"app/templates/b.yaml": `{{- with .Values.web }}{{ if .enabled }}
kind: Custom
metadata:
  name: {{ .name }}-{{ .minReplicas }}
  labels: { {{ range $k, $v := .labels }}{{ $k }}: "{{ $v }}",{{ end }} }
  annotations: { {{ range $k, $v := .annotations }}{{ $k }}: {{ $v }},{{ end }} }
spec: {resources: {{ toJson .resources }}, config: {{ toJson .config }}}
{{- end }}{{ end }}`,
	}
}

func TestRules(t *testing.T) {
	for name, test := range ruleTests() {
		t.Run(name, func(t *testing.T) {
			folder := provenancetest.New(t, 4, chart().With(test.chart).With(provenancetest.Files{"base.yaml": test.base, "prod.yaml": test.prod}))
			flags := target.Flags{Files: []string{"base.yaml", "prod.yaml"}, Set: strings.Fields(test.set)}
			traced := folder.Trace(flags)
			in := lint.Input{Chart: traced.Chart, User: traced.User, Trace: traced, Schemas: &schema.Set{Offline: true}, Show: provenancetest.Show}
			in.Reread = func(e engine.Engine) (*layer.Stack, error) { return folder.Read(e, flags) }
			in.Render = &engine.RenderOptions{Name: "app", Namespace: "default"}
			if test.input != nil {
				test.input(&in)
			}
			findings, err := lint.Run(t.Context(), in)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, f := range findings.Sorted() {
				got = append(got, fmt.Sprintf("%s %s %s %s", f.Severity, f.Rule, f.Key, f.Origin))
			}
			provenancetest.Equal(t, "findings", test.want, got)
		})
	}
}

// A parameter's origin is a line of its Application, so only the layer can tell that it used an index.
func TestIndexInParameter(t *testing.T) {
	for assignment, want := range map[string]diag.Severity{"env[0]=c": diag.Warning, "env={c}": diag.Info} {
		folder := provenancetest.New(t, 4, chart().With(provenancetest.Files{"app/values.yaml": "env: [a, b]"}))
		parameter := target.Layer{Kind: diag.Set, Origin: diag.InFile("app.yaml").At(9, 1), Assignment: assignment}
		user, err := folder.Reader(folder.Workspace.Files).Read(folder.Engine, []target.Layer{parameter})
		if err != nil {
			t.Fatal(err)
		}
		traced, err := provenance.Run(t.Context(), folder.Chart(), user)
		if err != nil {
			t.Fatal(err)
		}
		in := lint.Input{Chart: traced.Chart, User: user, Trace: traced, Schemas: &schema.Set{}, Show: provenancetest.Show}
		in.Reread = func(engine.Engine) (*layer.Stack, error) { return user, nil }
		findings, err := lint.Run(t.Context(), in)
		if err != nil || len(findings) != 1 {
			t.Fatalf("%s: got %v, %v", assignment, findings, err)
		}
		provenancetest.Equal(t, assignment, want, findings[0].Severity)
	}
}

func TestIgnoreComments(t *testing.T) {
	for text, want := range map[string]bool{
		"\na: 1 # valtrace:ignore":                     true,
		"\na: 1 # valtrace:ignore shadowed, redundant": true,
		"\na: 1 # valtrace:ignore shadowed":            false,
		"# valtrace:ignore redundant\na: 1":            true,
		"b: 1 # valtrace:ignore\na: 1":                 false,
	} {
		files := &source.Set{}
		files.Add("v.yaml", []byte(text))
		provenancetest.Equal(t, text, want, lint.Ignored(files, diag.InFile("v.yaml").At(2, 1), "redundant"))
	}
}
