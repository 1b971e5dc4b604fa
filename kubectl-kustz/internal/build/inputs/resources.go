package inputs

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Resource is a file of objects, or a folder with a kustomization.
type Resource struct {
	Entry spec.Text
	Path  string
	// Within is where the kustomization lies among the names of Sources. It is "" for a file.
	Within  string
	Sources []Source
	Objects []*values.Node
	// Secret says that it holds a Secret's data in readable form.
	Secret bool
	// Component says that it is a kustomize component, which also changes the objects before it.
	Component bool

	patches []Patch
}

func (r *reader) resource(ctx context.Context, entry spec.Text) {
	for _, match := range r.locate(entry, entry.Value) {
		paths := []string{match}
		if r.files.IsDir(match) && slices.ContainsFunc(r.files.List(match), kustomize.IsFile) {
			r.kustomization(ctx, entry, match)
			continue
		} else if r.files.IsDir(match) {
			paths = slices.DeleteFunc(r.filesIn(entry, match), func(path string) bool { return !isManifest(path) })
		}
		for _, path := range paths {
			if file := r.open(entry, path, false); file != nil {
				r.resourceFile(entry, file)
			}
		}
	}
}

func isManifest(path string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".json"}, filepath.Ext(path))
}

func (r *reader) resourceFile(entry spec.Text, file *source.File) {
	if file = r.revealObjects(entry, file, false); file == nil {
		return
	}
	objects, holdsSecret, findings := ReadObjects(file)
	r.findings = append(r.findings, findings...)
	r.learnObjects(objects, false)
	r.Resources = append(r.Resources, Resource{
		Entry: entry, Path: file.Name, Sources: []Source{textSource(filepath.Base(file.Name), file)}, Objects: objects,
		Secret: holdsSecret && !hidesSecretData(file),
	})
}

// ReadObjects parses a file of Kubernetes objects, and opens the Lists in it.
// A file that holds a Secret, or is broken and may, is never quoted from then on.
func ReadObjects(file *source.File) (objects []*values.Node, holdsSecret bool, findings diag.List) {
	documents, findings := spec.ReadDocuments(file.Span())
	for _, object := range manifest.OpenListNodes(documents...) {
		if object.TextAt("kind") == "" || object.TextAt("apiVersion") == "" || object.TextAt("metadata", "name") == "" {
			findings.Add(diag.Errorf(object.Origin, "this is not a Kubernetes object").Under("resource", "").
				Fix("give it an apiVersion, a kind and a metadata.name"))
		} else {
			objects = append(objects, object)
			holdsSecret = holdsSecret || hasSecretData(object)
		}
	}
	if holdsSecret || len(findings) > 0 && strings.Contains(file.Text(), Secret) {
		file.MarkSecret()
	}
	return objects, holdsSecret, findings
}

// hasSecretData counts a misspelt section too, and the annotation in which kubectl repeats the object.
func hasSecretData(object *values.Node) bool {
	isData := func(name string) bool { return !slices.Contains(harmlessInSecret(), name) }
	return object.TextAt("kind") == Secret && (repeatsItself(object) || slices.ContainsFunc(object.Names(), isData))
}

func harmlessInSecret() []string {
	return []string{"apiVersion", "kind", "metadata", "type", "immutable", "$patch"}
}

func repeatsItself(object *values.Node) bool {
	applied := object.Find("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	return applied != nil && !sops.IsCiphertext(applied.Text)
}

// learnObjects teaches the collector objects or patches. A patch for a Secret need not look like one.
func (r *reader) learnObjects(objects []*values.Node, forSecret bool) {
	for _, object := range objects {
		tree := spec.AsTyped(object)
		if forSecret {
			tree = map[string]any{"kind": Secret, "data": patchedData(object)}
		}
		// In a list, the collector learns the values and not their keys, which other objects share.
		r.secrets.Learn(nil, []any{tree})
	}
}

// patchedData lists what a merge patch, or the operations of a JSON patch, may write into a Secret.
func patchedData(patch *values.Node) (data []any) {
	for _, part := range append([]*values.Node{patch}, patch.Items...) {
		for _, name := range []string{"data", "stringData", "value"} {
			if field := part.Find(name); field != nil {
				data = append(data, spec.AsTyped(field))
			}
		}
	}
	return data
}

// nameSources names the files of the kustomization in dir from the nearest folder that holds them all, so that their
// copies find each other. All the paths are absolute.
func (r *Resource) nameSources(dir string) {
	root := dir
	below := func(path string) string {
		name, _ := filepath.Rel(root, path)
		return filepath.ToSlash(name)
	}
	for _, file := range r.Sources {
		for strings.HasPrefix(below(file.Path), "../") {
			root = filepath.Dir(root)
		}
	}
	for i, file := range r.Sources {
		r.Sources[i].Name = below(file.Path)
	}
	r.Within = below(dir)
}
