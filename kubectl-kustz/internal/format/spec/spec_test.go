package spec_test

import (
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
)

func load(t *testing.T, files apptest.Files, layers spec.Layers) (*spec.Config, error) {
	layers.Files = []string{spec.DefaultFile}
	return spec.Load(layers, apptest.Workspace(t, files), &secret.Collector{})
}

func TestLayersMerge(t *testing.T) {
	files := apptest.Files{
		"kustz.yml":      "service: {image: a}\nsidecars: [{name: z, image: z1}, {name: b, image: b1}]",
		"kustz.prod.yml": "Service: {Image: 1.10}\nsidecars: [{name: b, image: b2}, {name: a, image: a1}]",
	}
	for want, layers := range map[string]spec.Layers{
		"a kustz.yml:1 z1 b1":            {},
		"1.10 kustz.prod.yml:1 z1 b2 a1": {Env: "prod"},
		"c --image z1 b1":                {Image: "c", Sets: []string{"service.image=b"}},
		"a kustz.yml:1 b3":               {Sets: []string{"sidecars[1].image=b3", "sidecars.z=null"}},
	} {
		config, err := load(t, files, layers)
		testenv.Check(t, err)
		image := config.Spec.Service.Image
		got := image.Value + " " + image.Origin.String()
		for _, sidecar := range config.Spec.Sidecars {
			got += " " + sidecar.Image.Value
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBadFields(t *testing.T) {
	for text, want := range map[string]string{
		"nick: a":                   "error unknown-field kustz.yml:1",
		"name: a\nname: b":          "error duplicate-key kustz.yml:2",
		"name: a\n---\nname: b":     "error second-document kustz.yml:3",
		"service:\n  replicas: 010": "error type kustz.yml:2",
		"service: {type: Other}":    "error value kustz.yml:1",
		"sidecars: [{image: a}]":    "error required kustz.yml:1",
		"apiVersion: kustz/v2":      "error version kustz.yml:1",
	} {
		config, err := load(t, apptest.Files{"kustz.yml": text}, spec.Layers{})
		findings := diag.From(err)
		if err == nil {
			findings = config.Findings
		}
		if got := apptest.Summary(findings); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTheSchemaDescribesEveryField(t *testing.T) {
	schema := string(spec.Schema())
	for _, want := range []string{"The container image.", "As in Kubernetes: Toleration.key."} {
		if !strings.Contains(schema, `"description":"`+want+`"`) {
			t.Errorf("the schema lacks %q", want)
		}
	}
	for _, own := range []string{"Spec", "Service", "Process", "Container", "CronJob", "Envs", "Generator"} {
		if strings.Contains(schema, "As in Kubernetes: "+own+".") {
			t.Errorf("a field of %s has no comment", own)
		}
	}
}
