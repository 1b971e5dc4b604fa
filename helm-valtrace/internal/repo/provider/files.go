package provider

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/shared/diag"
)

// Stdin is the name of the file that is given as "-".
const Stdin = "<stdin>"

// Files lists the files beneath From, in order. A file that From names is listed whatever its name. From a folder,
// what git ignores, what Exclude covers, node_modules, the templates of charts and links to folders are left out.
// The error is for a path that cannot be read, and the other paths are still listed.
func (in *Input) Files() ([]string, error) { return in.Search(in.From...) }

// Search is Files for other paths than From. A path that is excluded itself is listed whole, since it is asked for.
func (in *Input) Search(paths ...string) ([]string, error) { return in.filesIn(paths, in.Exclude) }

// FilesIn is Search for paths that a tool reads, and that tool knows nothing of Exclude.
func (in *Input) FilesIn(paths ...string) ([]string, error) { return in.filesIn(paths, nil) }

func (in *Input) filesIn(paths []string, excluded config.Exclusions) ([]string, error) {
	var names []string
	var problems diag.List
	for _, name := range paths {
		found, err := in.listings.Get(name, func() ([]string, error) { return in.list(name) })
		if len(excluded) > 0 && name != "-" && !excluded.Covers(name) {
			found = slices.DeleteFunc(slices.Clone(found), excluded.Covers)
		}
		names = append(names, found...)
		problems.Add(err)
	}
	slices.Sort(names)
	return slices.Compact(names), problems.Err()
}

func (in *Input) list(name string) ([]string, error) {
	switch err := in.Workspace.Check(name); {
	case name == "-":
		return []string{Stdin}, nil
	case err != nil:
		return nil, err
	case in.Workspace.IsDir(name):
		return in.Workspace.Walk(name, in.holdsTemplates)
	case in.Workspace.Exists(name):
		return []string{name}, nil
	}
	return nil, diag.Errorf(diag.InFile(name), "there is no such file or folder").
		Under("unreadable", "").
		Fix("check the path")
}

func (in *Input) holdsTemplates(dir string) bool {
	return path.Base(dir) == "templates" && in.Workspace.Exists(path.Join(dir, "../Chart.yaml"))
}

// Stat describes a name in the workspace. It returns nil for one that is missing or that leads out of the root.
func (in *Input) Stat(name string) fs.FileInfo {
	info, _ := in.Workspace.Stat(name)
	return info
}

// isManifest reports whether kubectl would read the file from a folder.
func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}
