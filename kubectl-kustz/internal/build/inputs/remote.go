package inputs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// checkLocal keeps kustomize from fetching what a kustomization, or the config of a built-in plugin, names.
func checkLocal(files *workspace.Workspace, file *source.File) error {
	exists := func(entry string) bool {
		return files.Unconfined().Exists(filepath.Join(filepath.Dir(file.Name), entry))
	}
	remote := remoteInYAML(exists, file.Text(), kustomize.IsFile(filepath.Base(file.Name)))
	if remote != nil {
		return diag.Errorf(diag.Origin{}, "%s is no local file or folder", slices.Min(remote)).
			Fix("download it into the repository")
	}
	return nil
}

func remoteInYAML(exists func(string) bool, text string, isKustomization bool) (remote []string) {
	if !isKustomization && !strings.Contains(text, "builtin") {
		return nil
	}
	documents, _ := spec.ReadDocuments(source.Span{Data: []byte(text)}) // kustomize reports what cannot be read
	for _, document := range documents {
		if isKustomization || document.TextAt("apiVersion") == "builtin" {
			remote = append(remote, remoteIn(exists, "", document)...)
		}
	}
	return remote
}

var fetched = regexp.MustCompile(`^(?i)(?:[^=\s]*=)?https?://`)

func remoteIn(exists func(string) bool, field string, node *values.Node) (remote []string) {
	for name, below := range node.Fields {
		remote = append(remote, remoteIn(exists, strings.ToLower(name), below)...)
	}
	for _, item := range node.Items {
		remote = append(remote, remoteIn(exists, field, item)...)
	}
	if node.Kind != values.Scalar {
		return remote
	}
	switch field {
	case "resources", "bases", "components", "generators", "transformers", "validators":
		if strings.Contains(node.Text, "\n") { // a plugin's config, written inline
			return remoteInYAML(exists, node.Text, false)
		}
		// A git repository has many spellings.
		if !exists(node.Text) {
			return []string{node.Text}
		}
	case "path", "paths", "files", "envs", "env", "crds", "configurations", "patchesstrategicmerge":
		if fetched.MatchString(node.Text) {
			return []string{node.Text}
		}
	}
	return nil
}
