package reference

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/kube/manifest"
)

func object(t *testing.T, yaml string) manifest.Object {
	t.Helper()
	objects, err := manifest.Parse([]byte("{" + yaml + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func TestRefers(t *testing.T) {
	const here = "metadata: {namespace: shop}, "
	volume := func(source string) string { return here + "spec: {volumes: [{name: v, " + source + "}]}" }
	container := func(fields string) string { return here + "spec: {containers: [{" + fields + "}]}" }
	annotated := func(pair string) string { return "metadata: {namespace: shop, annotations: {" + pair + "}}" }
	// Each object refers to the target of the named kind, and to no other.
	for yaml, kind := range map[string]string{
		volume("configMap: {name: x}"):                                                 "ConfigMap",
		volume("secret: {secretName: x}"):                                              "Secret",
		volume("projected: {sources: [{configMap: {name: x}}]}"):                       "ConfigMap",
		volume("projected: {sources: [{secret: {name: x}}]}"):                          "Secret",
		volume("csi: {nodePublishSecretRef: {name: x}}"):                               "Secret",
		volume("azureFile: {secretName: x}"):                                           "Secret",
		volume("cephfs: {secretRef: {name: x}}"):                                       "Secret",
		container("envFrom: [{configMapRef: {name: x}}]"):                              "ConfigMap",
		container("env: [{valueFrom: {secretKeyRef: {name: x}}}]"):                     "Secret",
		here + "spec: {ephemeralContainers: [{envFrom: [{secretRef: {name: x}}]}]}":    "Secret",
		here + "spec: {imagePullSecrets: [{name: x}]}":                                 "Secret",
		here + "spec: {serviceAccountName: x}":                                         "ServiceAccount",
		here + "secrets: [{name: x}]":                                                  "Secret",
		here + "imagePullSecrets: [{name: x}]":                                         "Secret",
		here + "data: {spec: {template: {spec: {volumes: [{configMap: {name: x}}]}}}}": "ConfigMap",
		here + "spec: {tls: [{secretName: x}]}":                                        "Secret",
		here + "spec: {tls: {certificateRefs: [{name: x}]}}":                           "Secret",
		here + "spec: {tls: {credentialName: x}}":                                      "Secret",
		here + "spec: {configMaps: [w, x]}":                                            "ConfigMap",
		here + "spec: {valuesFrom: [{kind: ConfigMap, name: x}]}":                      "ConfigMap",
		annotated("nginx.ingress.kubernetes.io/auth-secret: x"):                        "Secret",
		"spec: {csi: {nodeStageSecretRef: {name: x, namespace: shop}}}":                "Secret",

		"spec: {csi: {nodeStageSecretRef: {name: x, namespace: other}}}":            "",
		"metadata: {namespace: other}, spec: {tls: [{secretName: x}]}":              "",
		here + "spec: {selector: {app: x}, serviceName: x}":                         "",
		here + "status: {secretName: x}":                                            "",
		container("name: x, env: [{valueFrom: {secretKeyRef: {name: w, key: x}}}]"): "",
		volume("secret: {secretName: xx}"):                                          "",
	} {
		for _, target := range []string{"ConfigMap", "Secret", "ServiceAccount"} {
			if got := Refers(object(t, yaml),
				manifest.ID{Kind: target, Namespace: "shop", Name: "x"}); got != (target == kind) {
				t.Errorf("%s refers to %s/x: got %t", yaml, target, got)
			}
		}
	}
}

func TestRefersToAHashedName(t *testing.T) {
	target := manifest.ID{Kind: "ConfigMap", Namespace: "shop", Name: "x-tb92h2m6mh"}
	for yaml, want := range map[string]bool{
		"spec: {args: [--config=NAME]}":                   true,
		"spec: {anyField: NAME}":                          true,
		"metadata: {annotations: {headers: shop/NAME}}":   true,
		"metadata: {annotations: {history: it had NAME}}": false,
		"spec: {anyField: x}":                             false,
	} {
		if got := Refers(object(t, strings.ReplaceAll(yaml, "NAME", target.Name)), target); got != want {
			t.Errorf("%s: got %t", yaml, got)
		}
	}
}

func TestFinished(t *testing.T) {
	const job = "apiVersion: batch/v1, kind: Job, status: "
	for yaml, want := range map[string]bool{
		"kind: Pod, status: {phase: Pending}":                            false,
		"kind: Pod, status: {phase: Succeeded}":                          true,
		"kind: Pod, status: {phase: Failed}":                             true,
		job + "{failed: 2}":                                              false,
		job + "{conditions: [{type: Suspended, status: 'True'}]}":        false,
		job + "{conditions: [{type: Failed, status: 'False'}]}":          false,
		job + "{conditions: [{type: Complete, status: 'True'}]}":         true,
		"apiVersion: example.com/v1, kind: Pod, status: {phase: Failed}": false,
	} {
		if got := Finished(object(t, yaml)); got != want {
			t.Errorf("%s: got %t", yaml, got)
		}
	}
}

func TestSchemaAllows(t *testing.T) {
	for schema, want := range map[string]bool{
		`{"properties": {"port": {"type": "integer"}}}`:      false,
		`{"properties": {"secretName": {"type": "string"}}}`: true,
		`{"x-kubernetes-preserve-unknown-fields": true}`:     true,
	} {
		if got := SchemaAllows([]byte(schema), manifest.ID{Kind: "Secret"}); got != want {
			t.Errorf("%s: got %t", schema, got)
		}
	}
}
