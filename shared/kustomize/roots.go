package kustomize

import (
	"cmp"
	"path"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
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
			root := Root{Dir: path.Dir(name), Files: b.closure(name)}
			for _, below := range root.Files {
				reached[below] = true
			}
			root.IsComponent = b.kustomizationFile(name).root.TextAt("kind") == "Component"
			roots = append(roots, root)
		}
	}
	return roots
}

func (b *Builder) closure(name string) []string {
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
	root := b.kustomizationFile(name).root
	fields := []string{"resources", "bases", "components", "patches", "patchesStrategicMerge"}
	entries := lists.FlatMap(fields, func(field string) []*values.Node { return root.ItemsAt(field) })
	for _, item := range entries {
		entry := cmp.Or(item.TextAt(), item.TextAt("path"))
		if entry == "" {
			continue
		}
		found := b.Resolve(path.Dir(name), entry)
		if found.IsDir {
			found.Name = b.FileIn(found.Name)
		}
		if found.Name != "" {
			files = append(files, found.Name)
		}
	}
	return files
}
