package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/feature/importer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: app, labels: {app: app}}, spec: {
  replicas: 2, selector: {matchLabels: {app: app}},
  template: {metadata: {labels: {app: app}}, spec: {containers: [{name: app, image: "app:1"}], %s}}}}
---
%s`

func TestImport(t *testing.T) {
	const other = "{apiVersion: v1, kind: %s, metadata: {name: a}, data: {a: YQ==}}"
	for _, test := range []struct{ podField, other, want string }{
		{"", "", "described"},
		{"hostNetwork: true", "", "patched"},
		{"", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}", "described resource"},
		{"", fmt.Sprintf(other, "Secret"), "described reference"},
		{"", fmt.Sprintf(deployment, "", ""), "Deployment/app is given twice"},
	} {
		stdin := strings.NewReader(fmt.Sprintf(deployment, test.podField, test.other))
		objects, findings := importer.ReadFiles(t.Context(), workspace.Current(), []string{"-"}, stdin)
		testenv.Check(t, findings.Err())
		result, err := importer.Import(t.Context(), objects, importer.Options{}, &secret.Collector{})
		if err != nil {
			if got := diag.From(err)[0].Message; got != test.want {
				t.Errorf("%+v: %s", test, got)
			}
			continue
		}
		var forms []string
		for _, placement := range result.Objects {
			forms = append(forms, string(placement.As))
		}
		if got := strings.Join(forms, " "); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}

		files := apptest.Files{}
		for _, file := range result.Files {
			files[file.Path] = string(file.Data)
		}
		p, _ := apptest.Load(t, files)
		pair := manifest.PairObjects(apptest.Objects(t, p), objects[:1])[0]
		if changes := manifest.DiffFields(pair.From, pair.To); len(changes) > 0 {
			t.Errorf("%+v: the build differs in %s", test, changes[0].Field)
		}
	}
}

func TestOnlyPasswordsGoToTheIgnoredFolder(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, env: [%s]}]}}"
	for other, want := range map[string]string{
		fmt.Sprintf(pod, "{name: PASSWORD, value: Kx3madeUp52}"):                                   "secrets/pod-a.yml",
		fmt.Sprintf(pod, "{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}"): "resources/pod-a.yml",
		"{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: a}, " +
			"spec: {data: [{secretKey: password, remoteRef: {key: prod/db}}]}}": "resources/externalsecret-a.yml",
	} {
		stdin := strings.NewReader(fmt.Sprintf(deployment, "", other))
		objects, findings := importer.ReadFiles(t.Context(), workspace.Current(), []string{"-"}, stdin)
		testenv.Check(t, findings.Err())
		result, err := importer.Import(t.Context(), objects, importer.Options{}, &secret.Collector{})
		testenv.Check(t, err)
		if got := result.Objects[1].Files[0]; got != want {
			t.Errorf("%s: want %s, got %s", other, want, got)
		}
	}
}
