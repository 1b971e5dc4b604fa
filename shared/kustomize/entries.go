package kustomize

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/remote"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// entry is a resource or a component that can be read: a folder, or the objects of a file.
type entry struct {
	Place
	objects []*values.Node
	// repository is set for a remote base.
	repository string
}

var (
	remoteBase = regexp.MustCompile(`(?i)^([a-z][a-z0-9+]*://|git::|gh:|[\w-]+@|github\.com[:/])`)
	remoteFile = regexp.MustCompile(`(?i)^([^=\s]*=)?https?:`)
)

// IsRemote reports whether kustomize would download the file that an entry names.
func IsRemote(entry string) bool { return remoteFile.MatchString(entry) }

// keepLocal leaves in a list the entries that can be read, spelled so that none can be taken for a URL.
func (f *folder) keepLocal(field string, list *[]string) (entries []entry) {
	written := *list
	*list = nil
	for i, text := range written {
		origin := f.item(field, i).Origin
		e, local := entry{Place: f.builder.Resolve(f.dir, text)}, text
		isRemote := isRemoteEntry(text, e.Place)
		if isRemote {
			var isFetched bool
			if e, isFetched = f.fetchEntry(text, origin); !isFetched {
				f.result.LacksTransformer = f.result.LacksTransformer || field == "components"
				continue
			}
		}
		if err := f.readEntry(&e, text, origin); err != nil {
			f.result.Problems.Add(err)
			continue
		}
		if isRemote {
			local = f.entryFor(text, e.Place)
		} else if !filepath.IsAbs(text) {
			local = "./" + text
		}
		*list = append(*list, local)
		entries = append(entries, e)
	}
	return entries
}

func (f *folder) readEntry(e *entry, text string, origin diag.Origin) (err error) {
	switch {
	case e.IsDir:
		name := f.builder.FileIn(e.Name)
		if name == "" {
			return noKustomization(origin, e.Name)
		}
		return f.builder.kustomizationFile(name).err
	case e.repository != "":
		isFile := refusal(origin, "%s is a file, and a remote base must be a folder", e.Name)
		return cmp.Or[error](diag.NamedAt(origin, e.Err), isFile)
	}
	if _, err := f.file(text, origin); err != nil {
		return err
	}
	f.result.Files = lists.AppendNew(f.result.Files, e.Name)
	e.objects, err = f.builder.objectsIn(e.Name)
	return err
}

func noKustomization(origin diag.Origin, dir string) error {
	return refusal(origin, "the folder %s has no kustomization.yaml", dir).
		Fix("add one, or name the folder's files")
}

// file returns the name of a file that the kustomization may read.
func (f *folder) file(entry string, origin diag.Origin) (string, error) {
	if remote.IsFile(entry) {
		name, err := f.download(entry)
		if err != nil {
			return "", notFetched(origin, err)
		}
		return name, nil
	}
	name, err := f.builder.File(f.dir, entry, origin)
	f.inputs = append(f.inputs, name)
	// No option lifts the restriction in a remote base.
	if err == nil && (!f.request.Unrestricted || f.repositories != nil) && !workspace.Contains(f.dir, name) {
		return "", refusal(origin, "kustomize reads no file outside the kustomization's folder").
			Fix("move %s into %s", name, f.dir)
	}
	return name, err
}

// staysInRepository refuses, in a remote base, the paths that lead out of it and that only others will open.
func (f *folder) staysInRepository(origin diag.Origin, entries ...string) bool {
	for _, entry := range entries {
		leaves := filepath.IsAbs(entry) || workspace.MountOf(path.Join(f.dir, entry)) != workspace.MountOf(f.dir)
		if f.repositories != nil && leaves {
			f.problems.Add(diag.NamedAt(origin, workspace.LeavesMount(entry)))
			return false
		}
	}
	return true
}

// read is file for a caller that needs the content. It returns nil after a problem.
func (f *folder) read(entry string, origin diag.Origin) (name string, file *source.File) {
	name, err := f.file(entry, origin)
	if err == nil {
		file, err = f.builder.files.Read(name)
	}
	f.problems.Add(diag.NamedAt(origin, err))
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
