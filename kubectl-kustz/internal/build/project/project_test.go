package project_test

import (
	"strings"
	"testing"

	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/shared/kube/manifest"
)

const app = `name: app
generatorOptions: {hashSuffix: true}
service:
  image: app:1
  command: [serve]
cronjobs:
  - {name: job, schedule: "@daily"}
configmaps:
  literals:
    - name: c
      pairs: {A: b}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/paused, value: true}
`

func TestCause(t *testing.T) {
	p, _ := apptest.Load(t, apptest.Files{"kustz.yml": app})
	ids := map[string]manifest.ID{}
	for _, object := range apptest.Objects(t, p) {
		ids[object.ID().Kind] = object.ID()
	}
	for _, test := range []struct{ kind, field, want string }{
		{"Deployment", "spec.template.spec.containers.app.image", "kustz.yml:4"},
		{"Deployment", "spec.replicas", "default"},
		{"Deployment", "spec.paused", "kustz.yml:15"},
		{"CronJob", "spec.jobTemplate.spec.template.spec.containers.job.command", "kustz.yml:5"},
		{"CronJob", "spec.unheardOf", "kustz.yml:7"},
		{"ConfigMap", "data.A", "kustz.yml:11"},
		{"Secret", "data", "unknown"},
	} {
		var field manifest.Field
		for name := range strings.SplitSeq(test.field, ".") {
			field = field.Key(name)
		}
		if got := p.Cause(ids[test.kind], field).String(); got != test.want {
			t.Errorf("%s %s: got %s, want %s", test.kind, test.field, got, test.want)
		}
	}
}

func TestValidatePointsAtThePatchThatFails(t *testing.T) {
	const broken = "  - {target: {kind: CronJob}, patch: '- {op: remove, path: /none}'}\n"
	for text, want := range map[string]string{app: "", app + broken: "error kustomize kustz.yml:16"} {
		p, _ := apptest.Load(t, apptest.Files{"kustz.yml": text})
		if got := apptest.Summary(p.Validate(t.Context()).Findings); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
