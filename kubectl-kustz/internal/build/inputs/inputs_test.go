package inputs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
)

func TestGenerators(t *testing.T) {
	const mistake = "error env-file a:1"
	for _, test := range []struct{ mode, path, content, want, findings string }{
		{"envs", "a", "# note\n\nA=1=2\r\nB=", "A=1=2 B=", ""},
		{"envs", "a", "\ufeffA=1", "A=1", ""},
		{"envs", "a", `A="1"`, `A="1"`, "warning env-file a:1"},
		{"envs", "a", "export A=1", "", mistake},
		{"envs", "a", "A=\"1\n2\"", "", mistake},
		{"envs", "a", "A=1\nA=2", "A=2", "error duplicate-key a:2"},
		{"literals", "a", "A: 1.10\nB: no", "A=1.10 B=no", ""},
		{"literals", "a", "A: [1]", "", "error type a:1"},
		{"files", "key=a", "x", "key=x", ""},
		{"files", "dir/*", "", "b.txt=b", ""},
		{"files", "dir", "", "b.txt=b", ""},
		{"files", "none", "", "", "error unreadable kustz.yml:3"},
	} {
		generator := fmt.Sprintf("configmaps: {%s: [{name: c, files: [%q]}]}", test.mode, test.path)
		p, _ := apptest.Load(t, apptest.Files{
			"kustz.yml": apptest.Smallest + generator, "a": test.content, "dir/b.txt": "b", "dir/.hidden": "",
		})
		var entries []string
		for key, node := range p.Inputs.Generators[0].Entries {
			entries = append(entries, key+"="+node.Text)
		}
		slices.Sort(entries)
		got, findings := strings.Join(entries, " "), apptest.Summary(p.Findings)
		if got != test.want || findings != test.findings {
			t.Errorf("%+v: got %q with %q", test, got, findings)
		}
	}
}

func TestWhichResourcesHoldSecrets(t *testing.T) {
	files := apptest.Files{
		"kustz.yml":              apptest.Smallest,
		"plain.yml":              "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}",
		"empty.yml":              "{apiVersion: v1, kind: Secret, metadata: {name: a}}",
		"secret.yml":             "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: b}}",
		"base/kustomization.yml": "secretGenerator: [{name: a, literals: [a=b]}]",
	}
	for name, want := range map[string]bool{"plain.yml": false, "empty.yml": false, "secret.yml": true, "base": true} {
		p, _ := apptest.Load(t, files, "resources="+name)
		testenv.Check(t, p.Findings.Err())
		if resource := p.Inputs.Resources[0]; resource.Secret != want || len(resource.Objects) != 1 {
			t.Errorf("%s: secret %v, %d objects", name, resource.Secret, len(resource.Objects))
		}
	}
}
