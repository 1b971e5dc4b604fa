package inputs

import (
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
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
		if !isKustomization && document.TextAt("apiVersion") != "builtin" {
			continue
		}
		for _, s := range settingsOf(document) {
			switch mayBeRepository := s.namesObjects() || s.namesPlugins(); {
			case mayBeRepository && strings.Contains(s.Text, "\n"): // a plugin's config, written inline
				remote = append(remote, remoteInYAML(exists, s.Text, false)...)
			// A git repository has many spellings.
			case mayBeRepository && !exists(s.Text), s.namesFile() && kustomize.IsRemote(s.Text):
				remote = append(remote, s.Text)
			}
		}
	}
	return remote
}
