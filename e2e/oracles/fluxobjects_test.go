package oracles_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

func TestFluxObjects(t *testing.T) {
	const (
		variables = "  postBuild: {substitute: {WORD: filled, NUMBER: '1.20', LIST: '[a, b]'}}\n"
		component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
	)
	config := func(name, rest string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", namespace: own, labels: {team: own}}\n" + rest
	}
	for _, c := range []struct {
		name, spec, ignore string
		files              map[string]string
	}{
		{name: "substitution and common metadata",
			spec: variables + "  commonMetadata: {labels: {team: common}, annotations: {note: '${WORD}'}}\n",
			files: map[string]string{
				"app/kustomization.yaml": "resources: [a.yaml, b.yaml, c.yaml]\n",
				"app/a.yaml": config("'a-${WORD}'", "data:\n  ${WORD}: v${NUMBER}\n  text: |\n    account: \"${NONE}\"\n"+
					"    kept: $${WORD} $WORD ${NONE:=default} ${WORD^^}\n"),
				"app/b.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: b}\n" +
					"spec: {size: '${NUMBER}', list: '${LIST}', none: '${NONE}'}\n",
				"app/c.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n" +
					"  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}\ndata: {a: '${WORD}'}\n",
			}},
		{name: "a folder without a kustomization",
			spec: "  targetNamespace: prod\n  namePrefix: x-\n  components: [../part]\n  images: [{name: web, newTag: v2}]\n",
			files: map[string]string{
				"app/a.yml": config("a", ""), "app/deep/er/b.yaml": config("b", ""), "app/c.json": "{}", "app/empty.yaml": "",
				"app/own/kustomization.yaml": "resources: [pod.yaml]\n", "app/own/unlisted.yaml": config("unlisted", ""),
				"app/own/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n" +
					"spec: {containers: [{name: web, image: 'web:v1'}]}\n",
				"app/namespace.yaml":      "apiVersion: v1\nkind: Namespace\nmetadata: {name: own}\n",
				"part/kustomization.yaml": component + "commonAnnotations: {part: here}\n",
			}},
		{name: "an empty folder", files: map[string]string{"app/README.md": "Nothing yet.\n"}},
		{name: "a kustomization without resources",
			files: map[string]string{"app/kustomization.yaml": "configMapGenerator: [{name: a, literals: [a=b]}]\n"}},
		{name: "a kustomization with bases only", files: map[string]string{
			"app/kustomization.yaml": "bases: [../base]\n", "base/kustomization.yaml": "resources: [a.yaml]\n",
			"base/a.yaml": config("a", ""),
		}},
		{name: "an empty kustomization", files: map[string]string{"app/kustomization.yaml": "resources: []\n"}},
		{name: "ignored files", ignore: "ns.yaml\n/app/old/\n!/app/old/kept.yaml\n/app/own/kustomization.yaml\n",
			files: map[string]string{
				"app/ns.yaml": config("ns", ""), "app/a.yaml": config("a", ""),
				"app/old/gone.yaml": config("gone", ""), "app/old/kept.yaml": config("kept", ""),
				"app/own/kustomization.yaml": "resources: []\n", "app/own/unlisted.yaml": config("unlisted", ""),
			}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := &repository{Sandbox: newUser(t, "flux"), t: t}
			for name, text := range c.files {
				r.Write(name, text)
			}
			r.Write("cluster/app.yaml", kustomizationType+"metadata: {name: app, namespace: flux-system}\nspec:\n"+
				"  path: ./app\n  "+ownSource+"\n"+c.spec)
			r.Write(".sourceignore", c.ignore)
			want := objectsByName(t, r.fluxBuild("app", filepath.Join(r.artifact(c.ignore), "app"), "cluster/app.yaml"))
			got := r.Run("helm", "valtrace", "build", "--from", ".", "--offline", "--show-secrets")
			if diff := cmp.Diff(want, objectsByName(t, strings.Split(got, "\n---\n"))); diff != "" {
				t.Errorf("(-flux +ours):\n%s", diff)
			}
		})
	}
}

// artifact returns a copy of the repository that flux has packed with some ignore rules.
func (r *repository) artifact(ignore string) string {
	dir := r.t.TempDir()
	archive, files := filepath.Join(dir, "artifact.tgz"), filepath.Join(dir, "files")
	if err := os.Mkdir(files, 0o700); err != nil {
		r.t.Fatal(err)
	}
	rules := strings.Join(append(strings.Fields(ignore), ".git/"), ",")
	r.Run("flux", "build", "artifact", "--path", ".", "--output", archive, "--ignore-paths", rules)
	r.Run("tar", "-xzf", archive, "-C", files)
	return files
}

// objectsByName leaves out the labels by which Flux knows its objects.
func objectsByName(t *testing.T, documents []string) map[string]tree {
	t.Helper()
	objects := map[string]tree{}
	for _, text := range documents {
		object := *decodeYAML[tree](t, text)
		if object == nil {
			continue
		}
		for _, label := range []string{"name", "namespace"} {
			object = values.Without(object, values.Path{"metadata", "labels", "kustomize.toolkit.fluxcd.io/" + label})
		}
		if len(manifest.Object(object).Map("metadata", "labels")) == 0 {
			object = values.Without(object, values.Path{"metadata", "labels"})
		}
		objects[manifest.Object(object).ID().String()] = object
	}
	return objects
}
