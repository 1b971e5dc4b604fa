package kustomize

import (
	"path"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// Root is a kustomization that no other names.
type Root struct {
	Dir string
	// Files are its own file, and all kustomizations, resources and patches that it leads to.
	Files []string
	// IsComponent says that it cannot be built on its own.
	IsComponent bool
}

// Request builds a root for a tool that may lift the load restriction and run plugins. The workspace still confines it.
func (r Root) Request() Request {
	return Request{Dir: r.Dir, Origin: diag.InFile(r.Files[0]), Unrestricted: true, AllowsPrograms: true}
}

// RootAt takes a folder for a root. It returns false for one without a kustomization.
func (b *Builder) RootAt(dir string) (Root, bool) {
	name := b.FileIn(dir)
	if name == "" {
		return Root{}, false
	}
	return b.rootOf(name), true
}

func (b *Builder) rootOf(name string) Root {
	return Root{Dir: path.Dir(name), Files: b.closure(name), IsComponent: b.linksOf(name).isComponent}
}

// Roots finds the roots among the kustomization files of a list of files, without building any.
// Of kustomizations that name only each other, the first is a root.
func (b *Builder) Roots(files []string) []Root {
	files = lists.Filter(files, IsFile)
	named := lists.Set(lists.FlatMap(files, b.namedBy), func(name string) string { return name })
	var roots []Root
	reached := map[string]bool{}
	for _, inCircle := range []bool{false, true} {
		for _, name := range files {
			if named[name] != inCircle || reached[name] {
				continue
			}
			root := b.rootOf(name)
			for _, below := range root.Files {
				reached[below] = true
			}
			roots = append(roots, root)
		}
	}
	return roots
}

func (b *Builder) closure(name string) []string {
	return slices.Clone(b.closures.Get(name, func() []string { return b.findClosure(name) }))
}

func (b *Builder) findClosure(name string) []string {
	files, seen := []string{name}, map[string]bool{name: true}
	for i := 0; i < len(files); i++ {
		for _, below := range b.namedBy(files[i]) {
			if !seen[below] {
				seen[below] = true
				files = append(files, below)
			}
		}
	}
	return files
}

// namedBy lists the resource, patch and kustomization files that a file names.
func (b *Builder) namedBy(name string) (files []string) {
	if !IsFile(name) {
		return nil
	}
	return b.linksOf(name).files
}

// links are the parts of a kustomization, as files.
type links struct {
	parts
	files []string
}

func (b *Builder) linksOf(name string) links {
	return b.links.Get(name, func() links {
		all := links{parts: b.partsIn(name)}
		for _, entry := range all.entries {
			found := b.Resolve(path.Dir(name), entry)
			if found.IsDir {
				found.Name = b.FileIn(found.Name)
			}
			if found.Name != "" {
				all.files = append(all.files, found.Name)
			}
		}
		return all
	})
}

// partsIn finds none in a file that cannot be read, which its build reports.
func (b *Builder) partsIn(name string) parts {
	if b.workspace == nil {
		return partsOf(b.kustomizationFile(name).root)
	}
	gist := func(file *source.File) parts { return outlineIn(b.workspace, file).parts }
	found, _ := workspace.Skim(b.workspace, name, gist)
	return found
}
