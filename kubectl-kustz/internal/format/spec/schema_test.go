package spec_test

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/feature/scaffold"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

func TestTheSchemaJudgesFilesAsWeDo(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(spec.Schema()))
	testenv.Check(t, err)
	compiler := jsonschema.NewCompiler()
	testenv.Check(t, compiler.AddResource("kustz.schema.json", document))
	schema, err := compiler.Compile("kustz.schema.json")
	testenv.Check(t, err)
	for text, valid := range map[string]bool{
		scaffold.Default():                               true,
		"sidecars: {proxy: null, log: {image: a}}":       true,
		"service: {type: null, tolerations: [{key: a}]}": true,
		"{patches+: [{path: a}], service: {args+: [a]}}": true,
		"patches+: [{pth: a}]":                           false,
		"service: {imag: a}":                             false,
		"service: {replicas: -1}":                        false,
		"service: {tolerations: [{kei: a}]}":             false,
		"sidecars: [{image: a}]":                         false,
		"cronjobs: [{name: a, imagePullPolicy: Often}]":  false,
		"cronjobs: [{name: a, ports: [80]}]":             false,
	} {
		var file any
		testenv.Check(t, yaml.Unmarshal([]byte(text), &file))
		if err := schema.Validate(file); (err == nil) != valid {
			t.Errorf("%.60q: got %v", text, err)
		}
	}
}

func TestTheSchemaRepeatsNothing(t *testing.T) {
	for _, description := range []string{"The container image.", "The time between checks.", "Toleration.key."} {
		if n := bytes.Count(spec.Schema(), []byte(description)); n != 1 {
			t.Errorf("%q is there %d times", description, n)
		}
	}
}
