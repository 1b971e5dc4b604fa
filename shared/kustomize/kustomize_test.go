package kustomize_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

const base = `
-- base/kustomization.yaml --
resources: [release.yaml]
-- base/release.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  values:
    a: &one 1
    b: *one
    list: [x, z]
    containers: [{name: main, image: "nginx:1"}]
`

func write(t *testing.T, archive string) *workspace.Workspace {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "repo")
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	w, err := workspace.Rooted(dir)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// originOf takes KIND.key.key, in which a key may be an index.
func originOf(objects []kustomize.Object, key string) string {
	path := values.ParsePath(key)
	for _, object := range objects {
		if object.TextAt("kind") != path[0] {
			continue
		}
		node := object.Node
		for _, name := range path[1:] {
			if i, err := strconv.Atoi(name); err == nil {
				node = node.Items[i]
			} else {
				node = node.Find(name)
			}
		}
		return strings.TrimSpace(fmt.Sprint(node.Origin, " ", node.Origin.Via))
	}
	return "no such object"
}

func TestOriginsAndValues(t *testing.T) {
	for name, c := range map[string]struct {
		files string
		want  map[string]string
	}{
		"patches of each kind, in kustomize's order": {`
-- app/kustomization.yaml --
namespace: prod
resources: [../base]
components: [../part]
patches:
  - path: patch.yaml
  - target: {kind: HelmRelease}
    patch: |

      - op: add
        path: /spec/values/list/1
        value: "y"
      - {op: move, from: /spec/values/b, path: /spec/values/moved}
images: [{name: nginx, newTag: "2"}]
-- app/patch.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec: {values: {a: 2}}
-- part/kustomization.yaml --
kind: Component
patches:
  - target: {kind: HelmRelease}
    patch: |
      {"kind": "HelmRelease", "metadata": {"name": "any"},
       "spec": {"values": {"a": 2, "c": 3}}}
`, map[string]string{
			"HelmRelease":                                "base/release.yaml:1",
			"HelmRelease.metadata.name":                  "base/release.yaml:3",
			"HelmRelease.metadata.namespace":             "app/kustomization.yaml:1 patch",
			"HelmRelease.spec.values.a":                  "app/patch.yaml:4 patch",
			"HelmRelease.spec.values.c":                  "part/kustomization.yaml:6 patch",
			"HelmRelease.spec.values.moved":              "base/release.yaml:7 anchor",
			"HelmRelease.spec.values.list.1":             "app/kustomization.yaml:11 patch",
			"HelmRelease.spec.values.list.2":             "base/release.yaml:8",
			"HelmRelease.spec.values.containers.0.image": "app/kustomization.yaml:13 patch",
		}},
		"deprecated fields and a built-in plugin": {`
-- app/kustomization.yaml --
bases: [../base]
patchesStrategicMerge:
  - |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: shop}
    spec: {values: {a: 5, b: 5, c: 5}}
patchesJson6902:
  - target: {kind: HelmRelease, name: shop}
    patch: '[{"op": "replace", "path": "/spec/values/b", "value": 5}]'
transformers: [plugin.yaml]
-- app/plugin.yaml --
apiVersion: builtin
kind: PatchTransformer
metadata: {name: last}
target: {kind: HelmRelease}
patch: |
  - {op: replace, path: /spec/values/c, value: 5}
`, map[string]string{
			"HelmRelease.spec.values.a": "app/kustomization.yaml:7 patch",
			"HelmRelease.spec.values.b": "app/kustomization.yaml:10 patch",
			"HelmRelease.spec.values.c": "app/plugin.yaml:6 patch",
		}},
		"generators and replacements": {`
-- app/kustomization.yaml --
resources: [../base, list.yaml]
configMapGenerator:
  - name: settings
    behavior: merge
    envs: [a.env]
    literals:
      - host=shop.example
    files: [list.yaml]
secretGenerator: [{name: keys, literals: [key=1]}]
replacements:
  - source: {kind: ConfigMap, name: settings, fieldPath: data.host}
    targets:
      - select: {kind: HelmRelease}
        fieldPaths: [spec.values.host]
        options: {create: true}
-- app/a.env --
# a comment
LEVEL=debug
-- app/list.yaml --
apiVersion: v1
kind: List
items:
  - kind: ConfigMap
    apiVersion: v1
    metadata: {name: settings}
    data: {old: kept}
`, map[string]string{
			"ConfigMap.data.old":           "app/list.yaml:7",
			"ConfigMap.data.LEVEL":         "app/a.env:2",
			"ConfigMap.data.host":          "app/kustomization.yaml:7",
			`ConfigMap.data.list\.yaml`:    "app/kustomization.yaml:8",
			"Secret.data.key":              "app/kustomization.yaml:9",
			"HelmRelease.spec.values.host": "app/kustomization.yaml:7 patch",
		}},
	} {
		for style, files := range map[string]string{"LF": base + c.files, "CRLF": withCRLF(base + c.files)} {
			t.Run(name+"/"+style, func(t *testing.T) {
				w := write(t, files)
				result, err := kustomize.New(w).Build(t.Context(), kustomize.Request{Dir: "app"})
				if err != nil || len(result.Problems) > 0 {
					t.Fatal(err, result.Problems)
				}
				for key, want := range c.want {
					if got := originOf(result.Objects, key); got != want {
						t.Errorf("%s is from %s, want %s", key, got, want)
					}
				}
				compareWithKustomize(t, filepath.Join(w.Dir, "app"), result.Objects)
			})
		}
	}
}

func withCRLF(archive string) string {
	return strings.ReplaceAll(strings.ReplaceAll(archive, "\n", "\r\n"), " --\r\n", " --\n")
}

func compareWithKustomize(t *testing.T, dir string, objects []kustomize.Object) {
	t.Helper()
	output, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, res := range output.Resources() {
		data, _ := res.MarshalJSON()
		want = append(want, string(data))
	}
	for _, object := range objects {
		data, _ := json.Marshal(object.Tree())
		got = append(got, string(data))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadInputIsReportedAtItsLine(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
	}))
	defer server.Close()
	const patchOther = "patches: [{patch: '{apiVersion: v1, kind: ConfigMap, " +
		"metadata: {name: other}, data: {a: hunter2}}'}]"
	for _, c := range []struct {
		line, want string
		goesOn     bool
	}{
		{"components: [../../outside]", ":2:14: ../outside: this path leads out", true},
		{"components: [link]", ":2:14: app/link: this path leads out", true},
		{"bases: [none.yaml]", ":2:9: app/none.yaml: there is no such file", true},
		{"bases: [broken.yaml]", "app/broken.yaml:2:1: invalid YAML", true},
		{"bases: [../base/release.yaml]", ":2:9: kustomize reads no file outside", true},
		{"bases: ['URL/base?token=hunter2']\n" + patchOther, "URL/base (app/kustomization.yaml:2) is not", true},
		{"patches: [{path: URL/patch.yaml}]", ":2:11: this file is remote", false},
		{"Crds: [URL/crd.json]", "this file is remote", false},
		{"configMapGenerator: [{name: a, files: [a=URL/a]}]", "this file is remote", false},
		{"transformers: ['{apiVersion: builtin, kind: PatchTransformer, Path: URL/a}']", "this file is remote", false},
		{"generators: ['{apiVersion: v1, kind: Exec, metadata: {name: a}}']", ":2:14: this plugin is a program", false},
		{patchOther, ":2:19: this patch is for ConfigMap other", false},
		{"patches:\n- target: {kind: HelmRelease}\n  patch: |\n    - {op: add, path: /a/b, value: hunter2}",
			":5:7: this operation", false},
		{"secretGenerator: [{name: a, literals: [hunter2]}]", "kustomize cannot build app", false},
		{"bases: [../base]", "base/release.yaml:1:1: HelmRelease shop is declared twice", false},
		{"bases: [.]", "in a circle", false},
		{"patchs: []", ":2:1: kustomize knows no field patchs", false},
	} {
		line, want := strings.ReplaceAll(c.line, "URL", server.URL), strings.ReplaceAll(c.want, "URL", server.URL)
		w := write(t, base+"-- app/broken.yaml --\na: [\n-- app/kustomization.yaml --\nresources: [../base]\n"+line)
		if err := os.Symlink(filepath.Dir(w.Dir), filepath.Join(w.Dir, "app/link")); err != nil {
			t.Fatal(err)
		}
		result, err := kustomize.New(w).Build(t.Context(), kustomize.Request{Dir: "app"})
		got := fmt.Sprint(diag.From(err), result.Problems, result.Notes)
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") || (len(result.Objects) == 1) != c.goesOn {
			t.Errorf("%s: %d objects and %s, want %s", c.line, len(result.Objects), got, want)
		}
	}
}

func TestAnEmptyKustomizationIsRefused(t *testing.T) {
	for text, isEmpty := range map[string]bool{
		"":                                  true,
		"kind: Kustomization\nresources:\n": true,
		"resources: []\n":                   false,
		"namespace: shop\n":                 false,
	} {
		w := write(t, "-- app/kustomization.yaml --\nresources: [../base]\n-- base/kustomization.yaml --\n"+text)
		_, err := kustomize.New(w).Build(t.Context(), kustomize.Request{Dir: "app"})
		if strings.Contains(fmt.Sprint(err), "is empty") != isEmpty || (err != nil) != isEmpty {
			t.Errorf("%q: %v", text, err)
		}
	}
}
