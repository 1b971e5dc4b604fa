package objecttrace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

const overlay = `
-- kustomization.yaml --
resources: [pod.yaml, secret.yaml]
patches:
  - path: patch.yaml
  - target: {kind: Secret}
    patch: '- {op: replace, path: /data, value: {other: bmV3LXdvcmQtMjI=}}'
images: [{name: web, newTag: "3"}]
-- pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: web, annotations: {copy: old-word-11}}
spec:
  containers:
    - name: web
      image: web:1
      args: [--password, hunter-one]
      env: [{name: DB_PASSWORD, value: hunter-two}]
-- patch.yaml --
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: web
      image: web:2
      args: [serve]
      env: [{name: DB_PASSWORD, value: hunter-three}]
-- secret.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {word: b2xkLXdvcmQtMTE=}}
`

func TestEachFieldHasItsLineAndItsMaskedLosers(t *testing.T) {
	files := kustomize.Memory{}
	for _, file := range txtar.Parse([]byte(overlay)).Files {
		files[file.Name] = &source.File{Name: file.Name, Data: file.Data}
	}
	result, err := kustomize.NewInMemory(files).Build(t.Context(), kustomize.Request{Dir: "."})
	if err != nil {
		t.Fatal(err)
	}
	var nodes []*values.Node
	for _, object := range result.Objects {
		nodes = append(nodes, object.Node)
	}
	secrets := &secret.Collector{}
	objects := objecttrace.List(nodes, []string{"**.image", "**.args", "**.value", "**.copy", "Secret/db.data"}, secrets)
	var got []string
	for _, object := range secret.Redact(secrets.Freeze(), objects).Report() {
		for _, field := range object.Fields {
			line := fmt.Sprintf("%s %s %v %s", object.Object, field.Name, field.Value, field.Origin)
			for _, loser := range field.Overrides {
				line += fmt.Sprintf(" < %v %s", loser.Value, loser.Origin)
			}
			got = append(got, line)
		}
	}
	want := strings.Split(`Pod/web metadata.annotations.copy <masked> pod.yaml:3
Pod/web spec.containers[web].args [serve] patch.yaml:8 < [--password <masked>] pod.yaml:8
Pod/web spec.containers[web].args[0] serve patch.yaml:8
Pod/web spec.containers[web].env[DB_PASSWORD].value <masked> patch.yaml:9 < <masked> pod.yaml:9
Pod/web spec.containers[web].image web:3 kustomization.yaml:6 < web:2 patch.yaml:7 < web:1 pod.yaml:7
Secret/db data map[other:<masked>] kustomization.yaml:5 < map[word:<masked>] secret.yaml:1
Secret/db data.other <masked> kustomization.yaml:5`, "\n")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
