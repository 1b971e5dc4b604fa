package workspace

import (
	"io/fs"
	"path"
	"reflect"
	"slices"
	"sync/atomic"

	"kustz-valtrace/shared/source"
)

// Watch follows the reads of today's side. As long as none of them has another answer in the base, whatever was
// computed from them holds for the base too.
type Watch struct {
	before *Workspace
	// differing holds the reads that have another answer in the base.
	differing map[read]bool
	onDiffer  func()
	isOver    atomic.Bool
}

// Watch returns a view of today's side that calls onDiffer, once, when something is read that the base has otherwise.
// It returns no watch for a change that may bear on any name, as that of a link does.
// isInert knows the files whose name in a listing means nothing to the reader.
func (s *Sides) Watch(isInert func(name string) bool, onDiffer func()) (*Workspace, *Watch) {
	if slices.ContainsFunc(s.Changes, s.bearsOnAnyName) {
		return s.After, nil
	}
	watch := &Watch{before: s.Before, differing: map[read]bool{}, onDiffer: onDiffer}
	for _, change := range s.Changes {
		name := change.Name
		watch.differing[read{readContent, name}] = true
		for ; name != "." && kindIn(s.Before, name) != kindIn(s.After, name); name = path.Dir(name) {
			watch.differing[read{readKind, name}] = true
			watch.differing[read{readContent, name}] = true
			watch.differing[read{readListing, name}] = true
			if name != change.Name || s.Before.Exists(name) || !isInert(name) {
				watch.differing[read{readListing, path.Dir(name)}] = true
			}
		}
	}
	watched := *s.After
	watched.watch = watch
	return &watched, watch
}

func (s *Sides) bearsOnAnyName(change Change) bool {
	isLink := func(w *Workspace) bool {
		link, _ := firstLink(w.inside, change.Name)
		return link != ""
	}
	return change.Unseen != "" || path.Base(change.Name) == ".gitignore" || isLink(s.Before) || isLink(s.After)
}

func kindIn(w *Workspace, name string) fs.FileMode {
	info, err := w.Stat(name)
	if err != nil {
		return fs.ModeIrregular
	}
	return info.Mode()
}

// End stops the watch, and reports whether all that was read is the same in the base.
func (w *Watch) End() (isSame bool) { return w != nil && !w.isOver.Swap(true) }

// Differ says that a result may be another one in the base.
func (w *Watch) Differ() {
	if w != nil && !w.isOver.Swap(true) {
		w.onDiffer()
	}
}

func (w *Watch) minds(what aspect, at place) bool {
	return w != nil && at.isInside && w.differing[read{what, at.name}] && !w.isOver.Load()
}

// Bypass says that another program reads the files, so that neither the journal nor a watch knows which.
func (w *Workspace) Bypass() {
	w.Journal.Abandon()
	w.watch.Differ()
}

// Skim returns the gist of a file, for a caller that keeps nothing else of it. A watch then lets an edit pass that
// leaves the gist as it is.
func Skim[Gist any](w *Workspace, name string, gistOf func(*source.File) Gist) (gist Gist, err error) {
	at, err := w.record(readContent, name)
	var data []byte
	if err == nil {
		data, err = at.read(at.name)
	}
	file, err := source.NewFile(name, data, err)
	if err == nil {
		gist = gistOf(file)
	}
	if w.watch.minds(readContent, at) {
		old, oldErr := w.watch.before.ReadRaw(name)
		if err != nil || oldErr != nil || !reflect.DeepEqual(gist, gistOf(old)) {
			w.watch.Differ()
		}
	}
	return gist, err
}
