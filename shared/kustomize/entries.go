package kustomize

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// entry is a resource or a component that can be read: a folder, or the objects of a file.
type entry struct {
	Place
	objects []*values.Node
}

var (
	remoteBase = regexp.MustCompile(`(?i)^([a-z][a-z0-9+]*://|git::|gh:|[\w-]+@|github\.com[:/])`)
	remoteFile = regexp.MustCompile(`(?i)^([^=\s]*=)?https?:`)
	// credentials are the user and password of a URL, and its query.
	credentials = regexp.MustCompile(`//[^/]*@|\?.*`)
)

// IsRemote reports whether kustomize would download the file that an entry names.
func IsRemote(entry string) bool { return remoteFile.MatchString(entry) }

// keepLocal leaves in a list the entries that can be read, spelled so that none can be taken for a URL.
func (f *folder) keepLocal(field string, list *[]string) (entries []entry) {
	written := *list
	*list = nil
	for i, text := range written {
		origin := f.item(field, i).Origin
		found := f.builder.Resolve(f.dir, text)
		if found.Err != nil && remoteBase.MatchString(text) {
			address := credentials.ReplaceAllStringFunc(text, func(match string) string {
				return match[:len(match)-len(strings.TrimPrefix(match, "//"))]
			})
			f.result.Remote = append(f.result.Remote, origin)
			f.result.Notes = append(f.result.Notes,
				fmt.Sprintf("The remote base %s (%s) is not fetched, so its objects are missing.", address, origin))
			continue
		}
		objects, err := f.readEntry(found, text, origin)
		if err != nil {
			f.result.Problems.Add(err)
			continue
		}
		if !filepath.IsAbs(text) {
			text = "./" + text
		}
		*list = append(*list, text)
		entries = append(entries, entry{found, objects})
	}
	return entries
}

func (f *folder) readEntry(found Place, text string, origin diag.Origin) ([]*values.Node, error) {
	if found.IsDir {
		name := f.builder.FileIn(found.Name)
		if name == "" {
			return nil, noKustomization(origin, found.Name)
		}
		return nil, f.builder.kustomizationFile(name).err
	}
	if _, err := f.file(text, origin); err != nil {
		return nil, err
	}
	if !slices.Contains(f.result.Files, found.Name) {
		f.result.Files = append(f.result.Files, found.Name)
	}
	return f.builder.objectsIn(found.Name)
}

func noKustomization(origin diag.Origin, dir string) error {
	return diag.Errorf(origin, "the folder %s has no kustomization.yaml", dir).
		Under(Rule, "").
		Fix("add one, or name the folder's files")
}

// file returns the name of a file that the kustomization may read.
func (f *folder) file(entry string, origin diag.Origin) (string, error) {
	name, err := f.builder.File(f.dir, entry, origin)
	if err == nil && !f.request.Unrestricted && !workspace.Contains(f.dir, name) {
		return "", diag.Errorf(origin, "kustomize reads no file outside the kustomization's folder").
			Under(Rule, "").
			Fix("move %s into %s", name, f.dir)
	}
	return name, err
}

// read is file for a caller that needs the content. It returns nil after a problem.
func (f *folder) read(entry string, origin diag.Origin) (name string, file *source.File) {
	name, err := f.file(entry, origin)
	if err == nil {
		file, err = f.builder.files.Read(name)
	}
	f.problems.Add(NamedAt(origin, err))
	return name, file
}

// checkOtherFiles covers the files that only kustomize has a use for.
func (f *folder) checkOtherFiles() {
	for i, entry := range f.spec.Crds {
		f.read(entry, f.item("crds", i).Origin)
	}
	if entry, ok := f.spec.OpenAPI["path"]; ok {
		f.read(entry, f.node.Origin)
	}
	for i, entry := range f.spec.Configurations {
		// Fields that are configured for labels do not hold for commonLabels.
		if _, file := f.read(entry, f.item("configurations", i).Origin); file != nil && labelsField.Match(file.Data) {
			f.keepsDeprecated = true
		}
	}
	// These annotations name the field and the file of each step.
	f.keepsDeprecated = f.keepsDeprecated || slices.Contains(f.spec.BuildMetadata, types.TransformerAnnotations)
}

var labelsField = regexp.MustCompile(`(?i)\blabels["']?\s*:`)
