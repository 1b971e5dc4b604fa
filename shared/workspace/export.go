package workspace

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"

	"kustz-valtrace/shared/source"
)

// Export returns a folder on disk that holds some files, for another program that opens them itself. Without names it
// holds all. Only a view that differs from the work tree is copied, to a temporary folder that remove deletes.
func (w *Workspace) Export(names ...string) (dir string, remove func(), err error) {
	if w.inside == store(w.checkout) {
		return w.Dir, func() {}, nil
	}
	if w = w.WithPrivate(); len(names) == 0 {
		if names, err = w.Walk(".", nil); err != nil {
			return "", nil, err
		}
		names = append(names, w.ignoredBeside(names)...)
	}
	if dir, err = os.MkdirTemp("", "export-"); err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) } // what it cannot delete is left to the system
	for _, name := range names {
		if err := w.exportFile(dir, name); err != nil {
			remove()
			return "", nil, err
		}
	}
	resolved, err := realPath(dir)
	return resolved, remove, err
}

// ignoredBeside lists the local files, such as one of passwords, in the folders that hold some files.
func (w *Workspace) ignoredBeside(names []string) (ignored []string) {
	seen := map[string]bool{}
	for _, name := range names {
		dir := path.Dir(name)
		if seen[dir] {
			continue
		}
		seen[dir] = true
		entries, _ := w.checkout.list(dir) // the folder may be gone
		for _, entry := range entries {
			if name := path.Join(dir, entry.name); entry.kind.IsRegular() && w.Ignores(name) {
				ignored = append(ignored, name)
			}
		}
	}
	return ignored
}

func (w *Workspace) exportFile(dir, name string) error {
	data, err := w.Bytes(name)
	if errors.Is(err, source.ErrTooBig) {
		return nil // no configuration is that large
	}
	target := filepath.Join(dir, name)
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(target), 0o700)); err != nil {
		return err
	}
	return os.WriteFile(target, data, 0o700) // a hook may be among them
}
