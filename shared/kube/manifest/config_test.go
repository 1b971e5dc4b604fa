package manifest_test

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/kube/manifest"
)

func TestReadAtStart(t *testing.T) {
	const volumes = `volumes: [{name: whole, secret: {secretName: db}},
  {name: parts, projected: {sources: [{secret: {name: db, items: [{key: a, path: etc/a}, {key: b, path: etcetera}]}}]}}]`
	for pod, want := range map[string]string{
		"containers: [{envFrom: [{secretRef: {name: db}}]}]":                       "*",
		"containers: [{envFrom: [{configMapRef: {name: db}}]}]":                    "",
		"containers: [{env: [{valueFrom: {secretKeyRef: {name: db, key: a}}}]}]":   "a",
		"containers: [{volumeMounts: [{name: whole}]}]":                            "",
		"containers: [{volumeMounts: [{name: whole, subPath: b}]}]":                "b",
		"containers: [{volumeMounts: [{name: whole, subPathExpr: $(POD)}]}]":       "*",
		"containers: [{volumeMounts: [{name: parts, subPath: etc}]}]":              "a",
		"initContainers: [{volumeMounts: [{name: parts}]}]":                        "a b",
		"initContainers: [{restartPolicy: Always, volumeMounts: [{name: whole}]}]": "",
	} {
		objects, err := manifest.Parse([]byte("{kind: Deployment, spec: {template: {spec: {" + pod + ", " + volumes + "}}}}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(manifest.ReadAtStart(objects[0])[manifest.ID{Kind: "Secret", Name: "db"}], " "); got != want {
			t.Errorf("%s: want %q, got %q", pod, want, got)
		}
	}
}
