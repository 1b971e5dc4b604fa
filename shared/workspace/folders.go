package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// Stat tells the type of a file or a folder.
func (w *Workspace) Stat(name string) (fs.FileInfo, error) {
	at, err := w.visit(readKind, name)
	if err != nil {
		return nil, err
	}
	mode, err := at.mode(at.name)
	if err != nil {
		return nil, err
	}
	return entry{filepath.Base(name), mode}, nil
}

// Exists reports whether there is a file or a folder of that name.
func (w *Workspace) Exists(name string) bool {
	_, err := w.Stat(name)
	return err == nil
}

// IsDir reports whether a name is that of a folder.
func (w *Workspace) IsDir(name string) bool {
	info, err := w.Stat(name)
	return err == nil && info.IsDir()
}

// IsFile reports whether a name is that of a regular file.
func (w *Workspace) IsFile(name string) bool {
	info, err := w.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// ReadDir returns the entries of a folder in order, without git's own.
func (w *Workspace) ReadDir(dir string) ([]fs.DirEntry, error) {
	at, err := w.visit(readListing, cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	found, err := at.list(at.name)
	entries := make([]fs.DirEntry, 0, len(found))
	for _, one := range found {
		if !strings.EqualFold(one.name, ".git") && (!at.isInside || !w.hides(path.Join(at.name, one.name))) {
			entries = append(entries, one)
		}
	}
	return entries, err
}

// List returns the names in a folder, in order. A folder that cannot be read has none.
func (w *Workspace) List(dir string) []string {
	entries, _ := w.ReadDir(dir)
	return lists.Map(entries, fs.DirEntry.Name)
}

// Walk returns the files beneath a folder that a clone would have, in order: none that git ignores, unless it ignores
// the folder itself. It follows no link to a folder, and enters none for which skip is true. The error names each
// folder that cannot be read, and the other files are still listed.
func (w *Workspace) Walk(dir string, skip func(dir string) bool) ([]string, error) {
	view := w
	if at, err := w.locate(dir); err != nil {
		return nil, err
	} else if !at.isInside { // the folder may lie in a repository of its own
		if view, err = Rooted(at.name); err != nil {
			return nil, err
		}
	}
	walk := walker{view: view, named: w, skip: skip}
	start, _ := view.Resolve(dir) // it has been located
	if view != w {
		start = "."
	}
	walk.all = MountOf(start) != "" || view.Ignores(start)
	walk.folder(start, filepath.ToSlash(dir))
	return walk.names, walk.problems.Err()
}

type walker struct {
	// view lists the folders, and named is the view in which the names are returned.
	view, named *Workspace
	skip        func(dir string) bool
	all         bool
	names       []string
	problems    diag.List
}

func (k *walker) folder(dir, named string) {
	entries, err := k.view.ReadDir(dir)
	if err != nil {
		k.problems.Add(diag.Errorf(diag.InFile(named), "cannot read the folder").
			Under("unreadable", "").
			Fix("check its permissions"))
	}
	for _, entry := range entries {
		below, name := path.Join(dir, entry.Name()), path.Join(named, entry.Name())
		switch {
		case !k.all && k.view.inside.ignores(below):
		case entry.IsDir() && k.skips(name):
		case entry.IsDir():
			k.folder(below, name)
		case entry.Type().IsRegular(), k.named.IsFile(name):
			k.names = append(k.names, name)
		}
	}
}

// skips adds the folders of npm, which hold other people's examples.
func (k *walker) skips(dir string) bool {
	return path.Base(dir) == "node_modules" || k.skip != nil && k.skip(dir)
}

// Glob returns the names that match a pattern, which starts from the folder dir. A bad pattern matches nothing.
func (w *Workspace) Glob(dir, pattern string) []string {
	literal := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")
	matches, _ := fs.Glob(w.FS(), filepath.ToSlash(filepath.Join(literal.Replace(dir), pattern)))
	return slices.DeleteFunc(matches, func(name string) bool { return w.Check(name) != nil })
}

// FS lets a library list folders and match names. Content is read through the view itself.
func (w *Workspace) FS() fs.FS { return listings{w} }

type listings struct{ view *Workspace }

func (listings) Open(string) (fs.File, error)                { return nil, errors.ErrUnsupported }
func (l listings) Stat(name string) (fs.FileInfo, error)     { return l.view.Stat(name) }
func (l listings) ReadDir(dir string) ([]fs.DirEntry, error) { return l.view.ReadDir(dir) }
