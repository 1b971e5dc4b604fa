package kustomize_test

import (
	"bytes"
	"slices"
	"testing"

	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
)

func TestPrint(t *testing.T) {
	const objects = "{apiVersion: v1, kind: Service, metadata: {name: a}}\n---\n" +
		"{apiVersion: v1, kind: Namespace, metadata: {name: b}}"
	for kustomization, want := range map[string]string{
		"resources: [my files/a.yml]": "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: b\n---\n" +
			"apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n",
		// It lies on disk, and not among the files.
		"resources: [run.go]": "",
	} {
		files := map[string][]byte{"kustomization.yml": []byte(kustomization), "my files/a.yml": []byte(objects)}
		got, err := kustomize.Print(workers.WithLimit(t.Context(), 4), inMemory(files), ".")
		if string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, error %v", kustomization, got, err)
		}
	}
}

func inMemory(contents map[string][]byte) kustomize.Memory {
	files := kustomize.Memory{}
	for name, data := range contents {
		files[name] = &source.File{Name: name, Data: data}
	}
	return files
}

type panicking struct{ kustomize.Memory }

func (panicking) Read(string) (*source.File, error) { panic("broken") }

func TestAPanicBecomesAnError(t *testing.T) {
	_, err := kustomize.Print(t.Context(), panicking{inMemory(map[string][]byte{"kustomization.yml": nil})}, ".")
	if err == nil || err.Error() != "broken" {
		t.Errorf("got %v", err)
	}
}

// One kustomization's schema must not decide how another's patch merges, whether that runs beside it or after it.
func TestASchemaStaysWithItsBuild(t *testing.T) {
	const kustomization = `resources: [a.yml]
patches: [{patch: "{apiVersion: x/v1, kind: Zoo, metadata: {name: a}, pets: [{name: dog}]}"}]
`
	const schema = `{"definitions": {"Zoo": {
"x-kubernetes-group-version-kind": [{"group": "x", "version": "v1", "kind": "Zoo"}],
"properties": {"pets": {"type": "array", "items": {"type": "object"},
  "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}`
	ctx := workers.WithLimit(t.Context(), 4)
	_ = workers.Each(ctx, slices.Repeat([]bool{false, true, false}, 20), func(_ int, own bool) {
		files := map[string][]byte{
			"kustomization.yml": []byte(kustomization), "schema.json": []byte(schema),
			"a.yml": []byte("{apiVersion: x/v1, kind: Zoo, metadata: {name: a}, pets: [{name: cat}]}"),
		}
		if own {
			files["kustomization.yml"] = []byte(kustomization + "openapi: {path: schema.json}")
		}
		got, err := kustomize.Print(ctx, inMemory(files), ".")
		if err != nil || bytes.Contains(got, []byte("cat")) != own {
			t.Errorf("with a schema: %v, got %s, error %v", own, got, err)
		}
	})
}
