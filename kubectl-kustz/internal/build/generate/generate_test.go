package generate_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/build/generate"
)

const app = `name: app
service:
  image: app:1
  command: [serve]
  ports: ["80:8080"]
  envs: {pairs: {A: "1"}}
  resources: {cpu: 100m}
  autoscale: {replicas: 1/2}
  disruption: {minAvailable: 1}
cronjobs:
  - {name: same, schedule: "@daily", envs: {pairs: {B: "2"}}}
  - {name: other, schedule: "@daily", image: "other:1"}
`

func TestFilesKeepTheirOrder(t *testing.T) {
	p, _ := apptest.Load(t, apptest.Files{"kustz.yml": app}, "service.mounts=pvc://data:/data?size=1Gi")
	testenv.Check(t, p.Findings.Err())
	got := ""
	for _, file := range p.App.Files {
		got += fmt.Sprintf("%s:%d ", file.Name, len(file.Objects))
	}
	if want := "deployment.yml:1 service.yml:1 hpa.yml:1 pdb.yml:1 cronjob.yml:2 pvc.yml:1 "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCronJobsInheritFromTheService(t *testing.T) {
	p, _ := apptest.Load(t, apptest.Files{"kustz.yml": app})
	jobs := p.App.Files[len(p.App.Files)-1].Objects
	for i, want := range []string{
		"map[app:app-same] app:1 [serve] [map[name:A value:1] map[name:B value:2]] <nil>",
		"map[app:app-other] other:1 <nil> [map[name:A value:1]] <nil>",
	} {
		template := jobs[i].Map("spec", "jobTemplate", "spec", "template")
		c := template.Items("spec", "containers")[0]
		got := fmt.Sprintf("%v %v %v %v %v", template.Map("metadata", "labels"), c["image"], c["command"], c["env"],
			c["ports"])
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFindings(t *testing.T) {
	for set, want := range map[string]string{
		"service.image=a b":                  "error image",
		"sidecars=[{name: app, image: a}]":   "error duplicate-name",
		"cronjobs.same.schedule=61 * * * *":  "error schedule",
		"cronjobs.same.timeZone=Local":       "error schedule",
		"service.ports={80,80}":              "error port",
		"service.resources=null":             "error autoscale-request",
		"service.replicas=2":                 "warning autoscale",
		"ingress.rules=http://a/?svc=app:81": "error missing-port",
		"labels.app=other":                   "error label",
	} {
		p, _ := apptest.Load(t, apptest.Files{"kustz.yml": app}, set)
		if got := apptest.Summary(p.Findings); !strings.Contains(got, want+" ") {
			t.Errorf("%s: got %q, want %q", set, got, want)
		}
	}
}

func TestAVariableComesAfterThoseItUses(t *testing.T) {
	for want, texts := range map[string]map[string]string{
		"[B A] []":      {"A": "$(B)", "B": ""},
		"[A B] []":      {"A": "$$(B) $(A)", "B": ""},
		"[B A] [[B A]]": {"A": "$(B)", "B": "$(A)"},
	} {
		if got := fmt.Sprint(generate.VariableOrder(texts, nil)); got != want {
			t.Errorf("%v: got %s, want %s", texts, got, want)
		}
	}
}
