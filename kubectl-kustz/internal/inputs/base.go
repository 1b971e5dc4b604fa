package inputs

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"kustz-valtrace/kubectl-kustz/internal/build"
	"kustz-valtrace/kubectl-kustz/internal/spec"
	"kustz-valtrace/shared/source"
)

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// kustomization takes in a folder that has one. Only kustomize knows which files that needs,
// so it builds the folder once, and the files that it asks for are kept.
func (r *reader) kustomization(entry spec.Text, path string) {
	dir, err := filepath.Abs(path)
	if err != nil {
		r.findings.Add(err)
		return
	}
	resource, root := Resource{Entry: entry, Path: path}, dir
	var refusal error
	built, err := build.Folder(dir, func(path string) ([]byte, error) {
		file, err := r.files.Read(path)
		if err == nil {
			err = checkLocal(file)
		}
		if err != nil {
			refusal = err
			return nil, err
		}
		for !strings.HasPrefix(path, strings.TrimSuffix(root, string(filepath.Separator))+string(filepath.Separator)) {
			root = filepath.Dir(root)
		}
		resource.Sources = append(resource.Sources, Source{Path: path, Data: file.Data})
		return file.Data, nil
	})
	if err != nil {
		finding := entry.Errorf("kustomize", "kustomize cannot build %s", path).Fix("kubectl kustomize %s says why", path)
		if refusal != nil { // kustomize's own errors can quote secrets that nobody has learned
			finding.Message, finding.Hint = finding.Message+": "+refusal.Error(), "keep all that it needs in the repository, within the limits"
		}
		r.findings.Add(finding)
		return
	}
	below := func(path string) string { return filepath.ToSlash(filepath.Join(".", strings.TrimPrefix(path, root))) }
	for i, file := range resource.Sources {
		resource.Sources[i].Name = below(file.Path)
	}
	resource.Within = below(dir)
	resource.Objects, resource.Secret, _ = ReadObjects(&source.File{Name: path, Data: built}) // kustomize wrote it
	for _, object := range resource.Objects {
		r.learnObject(object, false)
	}
	r.Resources = append(r.Resources, resource)
}
