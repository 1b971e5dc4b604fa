package argocd

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

func hasSkipMarker(file *source.File) bool {
	return strings.Contains(file.Text(), "+argocd:skip-file-rendering")
}

// directoryFiles lists the files that a directory source reads, in Argo CD's order.
func (a *application) directoryFiles(s appSource) ([]string, error) {
	var names []string
	var problems diag.List
	w, recurse := a.in.Workspace, isTrue(s.Find("directory", "recurse"))
	problems.Add(fs.WalkDir(w.FS(), s.dir, func(name string, entry fs.DirEntry, err error) error {
		isIgnored := func() bool { return w.Ignores(name) && !w.Ignores(s.dir) }
		switch {
		case err != nil || name == s.dir:
			return err
		case entry.IsDir() && (!recurse || isIgnored()):
			return fs.SkipDir
		case entry.IsDir() || !s.takes(name) || isIgnored():
		case w.Check(name) != nil: // a link that leads out of the repository
			problems.Add(w.Check(name))
		case w.IsFile(name):
			isSkipped, err := workspace.Skim(w, name, hasSkipMarker)
			if problems.Add(err); err == nil && !isSkipped {
				names = append(names, name)
			}
		}
		return nil
	}))
	return names, problems.Err()
}

// checkDirectory finds a directory field on a folder that is meant to be built. GetAppSourceType lets the field win.
func (a *application) checkDirectory(s appSource) error {
	if s.tool != directoryTool || s.dir == "" {
		return nil
	}
	file, effect := path.Join(s.dir, "Chart.yaml"), "does not render the chart"
	switch a.detectTool(s.dir) {
	case directoryTool:
		return nil
	case kustomizeTool:
		file, effect = a.kustomize.FileIn(s.dir), "does not run kustomize"
	}
	if !s.takes(file) {
		return nil // whoever leaves that file out means it
	}
	const message = "with this field Argo CD reads %s as plain manifests, and %s"
	return diag.Warnf(s.Find(directoryTool).Origin, message, workspace.Unpinned(s.dir), effect).
		Under(ruleDirectory, "").
		Fix("remove directory")
}

// takes reports whether a directory source wants a file of that name.
func (s appSource) takes(name string) bool {
	below := strings.TrimPrefix(name, s.dir+"/")
	include, exclude := s.TextAt("directory", "include"), s.TextAt("directory", "exclude")
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
	return (isManifest || isTrue(s.Find("directory", "disableExtensionFilter"))) &&
		(exclude == "" || !matches(exclude, below)) &&
		(include == "" || matches(include, below))
}

func matches(pattern, name string) bool {
	compiled, err := glob.Compile(pattern)
	return err == nil && compiled.Match(name)
}

// objectsInFile reads YAML or JSON. Argo CD passes over a YAML file that does not look like a manifest, and stops at
// any other that holds something else than objects.
func objectsInFile(in *provider.Input, name string) ([]kustomize.Object, error) {
	file, err := in.Peek(name)
	if err != nil {
		return nil, err
	}
	text, isJSON := file.Text(), path.Ext(name) == ".json"
	count, isWhole := countObjects(text)
	looksLikeOne := strings.Contains(text, "apiVersion:") && strings.Contains(text, "kind:") &&
		strings.Contains(text, "metadata:")
	if !isWhole && count == 0 && !looksLikeOne && !isJSON {
		return nil, nil
	}
	name, _ = in.Workspace.Resolve(name) // an edit shows in the file behind a link, which has just been read
	objects, err := in.ObjectsIn([]string{name})
	if err == nil && (!isWhole || isJSON && count != 1) {
		err = diag.Errorf(diag.InFile(name), "Argo CD stops at this file, because a part of it is no Kubernetes object").
			Under(kustomize.Rule, "").
			Fix("give each document a kind, or leave the file out with directory.exclude")
	}
	return objects, err
}

// countObjects decodes as Argo CD does, up to the first document that is no object.
func countObjects(text string) (count int, isWhole bool) {
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(&object); err != nil {
			return count, errors.Is(err, io.EOF)
		}
		if object != nil && object.Object != nil {
			count++
		}
	}
}
