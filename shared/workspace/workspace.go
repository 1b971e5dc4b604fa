// Package workspace is where files come from. A Workspace is one immutable view of them: the work tree, or a revision
// that is read from git's objects, with any unsaved text laid over it. An origin names its file within one view.
package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"path/filepath"
	"sync"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// Workspace looks at each file once, so all who ask get the same answer. It is safe for concurrent use.
type Workspace struct {
	// Dir is where relative names start. It is "" for the working folder.
	Dir string
	// Confined refuses any name or symbolic link that leads out of Dir, for input that may be a stranger's.
	Confined bool
	// Files remembers what Read has returned, for source excerpts.
	Files *source.Set

	// Journal may be nil.
	Journal *Journal

	// inside holds the names beneath Dir, and outside any other path.
	inside, outside store
	checkout        *checkout
	// isPrivate, if set, knows the names whose content a report must not show.
	isPrivate func(name string) bool
	// isCloned makes those absent, apart from the named ones.
	isCloned bool
	named    []string
	reads    *ReadSet
	watch    *Watch
	// derived holds what Derive has computed, for all views that come from one.
	derived *sync.Map
	// mounts holds the commits of other repositories, by their folders.
	mounts *sync.Map
	// history is nil in a view that reads no other revision. base is the commit that a side is compared with.
	history *history
	base    string
	// isLeftOut, if set, hides files of those revisions.
	isLeftOut func(name string) bool
}

// Current is the working folder, in which any path may be read.
func Current() *Workspace { return (*Journal)(nil).Current() }

// Rooted is a folder that no name may leave. Names are relative to it, with forward slashes.
func Rooted(dir string) (*Workspace, error) { return (*Journal)(nil).Rooted(context.Background(), dir) }

// Rooted is a rooted view that the journal follows.
func (j *Journal) Rooted(ctx context.Context, dir string) (*Workspace, error) {
	root, err := j.realPath(dir)
	if err != nil {
		return nil, diag.Errorf(diag.InFile(dir), "cannot open the folder: %v", errors.Unwrap(err)).
			Under("unreadable", "").
			Fix("check the path")
	}
	j.noteRefs(ctx, root)
	w := j.Current()
	w.Dir, w.Confined, w.checkout = root, true, newCheckout(root, j)
	w.inside, w.history = w.checkout, newHistory(root)
	return w, nil
}

func (j *Journal) realPath(path string) (string, error) {
	resolved, err := realPath(path)
	j.note(Lookup{lookupRealPath, "", path}, []byte(resolved), err)
	return resolved, err
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Unconfined is the same view for the paths that the user has typed, which may lead anywhere.
func (w *Workspace) Unconfined() *Workspace {
	open := *w
	open.Confined, open.isCloned = false, false
	return &open
}

// With returns a view in which some files have other content, or exist at all.
func (w *Workspace) With(content map[string][]byte) *Workspace {
	changed := *w
	inside, outside := map[string][]byte{}, map[string][]byte{}
	for name, data := range content {
		if at, err := w.Unconfined().locate(name); err == nil && at.isInside {
			inside[at.name] = data
		} else if err == nil {
			outside[at.name] = data
		}
	}
	changed.inside, changed.outside = newOverlay(w.inside, inside), newOverlay(w.outside, outside)
	changed.Files = w.Files.With(content)
	return &changed
}

// Without returns a view that lacks some files beneath Dir. Their folders stay.
func (w *Workspace) Without(isHidden func(name string) bool) *Workspace {
	changed := *w
	changed.inside, changed.isLeftOut = filter{w.inside, isHidden}, isHidden
	return &changed
}

// Bytes returns the content of a file of any kind, up to the size of a whole chart.
func (w *Workspace) Bytes(name string) ([]byte, error) {
	at, err := w.visit(readContent, name)
	if err != nil {
		return nil, err
	}
	return at.read(at.name)
}

// Digest identifies a file's content. It is zero for a file that cannot be read.
func (w *Workspace) Digest(name string) (digest [sha256.Size]byte) {
	if data, err := w.Bytes(name); err == nil {
		return sha256.Sum256(data)
	}
	return digest
}

// ReadRaw returns a file as it is stored. It is not kept for excerpts.
func (w *Workspace) ReadRaw(name string) (*source.File, error) {
	data, err := w.Bytes(name)
	return source.NewFile(name, data, err)
}

// Read returns a file. It is marked secret if it is private.
func (w *Workspace) Read(name string) (*source.File, error) {
	if _, err := w.visit(readContent, name); err != nil {
		return nil, err
	}
	if file := w.Files.Lookup(name); file != nil && !w.Hides(name) {
		return file, nil
	}
	file, err := w.ReadRaw(name)
	if err != nil {
		return nil, err
	}
	if w.IsPrivate(name) {
		file.MarkSecret()
	}
	file.Ignored = func() bool { return w.Ignores(name) }
	return w.Files.Keep(file), nil
}

// Ignores reports whether git ignores a name, so that it belongs to no commit.
func (w *Workspace) Ignores(name string) bool {
	at, err := w.locate(name)
	switch {
	case err != nil:
		return false
	case at.isInside:
		return at.ignores(at.name)
	}
	return w.Journal.ignores(context.Background(), at.name)
}

func (j *Journal) ignores(ctx context.Context, path string) bool {
	tracking, err := Track(ctx, []string{path}) // without git, nothing is known to be ignored
	j.note(Lookup{lookupIgnored, "", path}, []byte{byte(tracking[path])}, err)
	return tracking[path] == Ignored
}

// Same reports whether a file has the same content in two views, or can be read in neither.
func Same(a, b *Workspace, name string) bool {
	first, firstErr := a.Bytes(name)
	second, secondErr := b.Bytes(name)
	return (firstErr == nil) == (secondErr == nil) && bytes.Equal(first, second)
}
