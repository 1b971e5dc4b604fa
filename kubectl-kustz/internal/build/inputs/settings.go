package inputs

import (
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// envFileKey stands for the key of an env file, which has many. It tells the file's format.
const envFileKey = ".env"

// setting is a scalar in a kustomization, or in the config of a built-in plugin.
type setting struct {
	*values.Node
	// field is the name of its field or its list, in lower case, because kustomize takes any.
	field string
	// forSecret says that it is part of a Secret generator.
	forSecret bool
}

func settingsOf(config *values.Node) []setting { return setting{Node: config}.scalars() }

// settingsIn is empty for a broken kustomization, which kustomize reports.
func settingsIn(kustomization *source.File) []setting {
	documents, _ := spec.ReadDocuments(kustomization.Span())
	return settingsOf(&values.Node{Items: documents})
}

func (s setting) scalars() (all []setting) {
	if s.Kind == values.Scalar {
		return []setting{s}
	}
	forSecret := s.forSecret || s.field == "secretgenerator" || s.TextAt("kind") == "SecretGenerator"
	for _, name := range s.Names() {
		all = append(all, setting{s.Fields[name], strings.ToLower(name), forSecret}.scalars()...)
	}
	for _, item := range s.Items {
		all = append(all, setting{item, s.field, forSecret}.scalars()...)
	}
	return all
}

func (s setting) isIn(fields ...string) bool { return slices.Contains(fields, s.field) }
func (s setting) namesObjects() bool         { return s.isIn("resources", "bases", "components") }
func (s setting) namesPlugins() bool         { return s.isIn("generators", "transformers", "validators") }

func (s setting) namesFile() bool {
	return s.isIn("files", "envs", "env", "path", "paths", "crds", "configurations", "patchesstrategicmerge",
		"targetfilepath")
}

// file returns the path that the setting names from dir. The key is "" unless a Secret generator names it.
func (s setting) file(dir string) (path, key string) {
	key, path, hasKey := strings.Cut(s.Text, "=")
	switch {
	case s.field != "files":
		key, path = envFileKey, s.Text
	case !hasKey:
		path = key
	}
	if !s.forSecret {
		key = ""
	}
	return filepath.Join(dir, path), key
}

// secretSources maps the files that a kustomization's Secret generators name to their keys.
func secretSources(kustomization *source.File) map[string]string {
	keys := map[string]string{}
	for _, s := range settingsIn(kustomization) {
		if path, key := s.file(filepath.Dir(kustomization.Name)); s.forSecret && s.isIn("files", "envs") {
			keys[path] = key
		}
	}
	return keys
}
