package kustomize

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// Files is all that a build can see.
type Files interface {
	Locate(name string) Place
	Read(name string) (*source.File, error)
}

// Place is a file or a folder, with its links followed as kustomize follows them.
type Place struct {
	Name  string
	IsDir bool
	Err   error
}

func missing(name string) Place {
	return Place{Err: diag.Errorf(diag.InFile(name), "there is no such file or folder").
		Under("unreadable", "").
		Fix("check the path")}
}

// Memory holds files by their names in a build. Origins use the name that each file has itself.
type Memory map[string]*source.File

// Locate takes any name that has files beneath it for a folder.
func (m Memory) Locate(name string) Place {
	if m[name] != nil {
		return Place{Name: name}
	}
	for file := range m {
		if workspace.Contains(name, file) {
			return Place{Name: name, IsDir: true}
		}
	}
	return missing(name)
}

// Read returns a file.
func (m Memory) Read(name string) (*source.File, error) {
	if m[name] == nil {
		return nil, fs.ErrNotExist
	}
	return m[name], nil
}

type workspaceFiles struct{ *workspace.Workspace }

func (w workspaceFiles) Locate(name string) Place {
	resolved, err := w.Resolve(name)
	if err != nil {
		return Place{Err: err}
	}
	info, err := w.Stat(resolved)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return missing(name)
	}
	return Place{Name: resolved, IsDir: info.IsDir()}
}

func (b *Builder) locate(name string) Place {
	return b.places.Get(name, func() Place { return b.files.Locate(name) })
}

// Resolve finds what an entry of the kustomization in dir names.
func (b *Builder) Resolve(dir, entry string) Place {
	name := entry
	if !filepath.IsAbs(entry) {
		name = path.Join(dir, entry)
	}
	mount := workspace.MountOf(dir)
	if workspace.MountOf(name) == mount {
		if found := b.locate(name); found.Err != nil || workspace.MountOf(found.Name) == mount {
			return found
		}
	}
	return Place{Err: workspace.LeavesMount(entry)}
}

// File is Resolve for an entry that must name a local file.
func (b *Builder) File(dir, entry string, origin diag.Origin) (string, error) {
	if IsRemote(entry) {
		return "", notFetched(origin, errNotHere)
	}
	found := b.Resolve(dir, entry)
	if found.IsDir {
		return "", refusal(origin, "%s is a folder, where a file is needed", found.Name)
	}
	return found.Name, diag.NamedAt(origin, found.Err)
}

// FileIn returns the name of a folder's kustomization file, or "".
func (b *Builder) FileIn(dir string) string {
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		if file := b.Resolve(dir, base); file.Err == nil && !file.IsDir {
			return path.Join(dir, base)
		}
	}
	return ""
}

// IsFile reports whether a name is that of a kustomization file.
func IsFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}
