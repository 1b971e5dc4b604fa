package workspace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"sync"

	"kustz-valtrace/shared/lists"
)

// aspect is what a computation has learned of a name.
type aspect int

const (
	// readKind covers that there is no such file.
	readKind aspect = iota
	readListing
	readContent
)

type read struct {
	aspect
	name string
}

// ReadSet records what a computation has read: files, the listings of folders, and the paths that it found absent.
// The zero value is ready, and safe for concurrent use.
type ReadSet struct{ reads sync.Map }

// Recording returns a view that adds all that is read through it to a set.
func (w *Workspace) Recording(reads *ReadSet) *Workspace {
	recording := *w
	recording.reads = reads
	return &recording
}

// visit is locate for a name that is about to be read.
func (w *Workspace) visit(what aspect, name string) (place, error) {
	at, err := w.record(what, name)
	if w.watch.minds(what, at) {
		w.watch.Differ()
	}
	return at, err
}

// record adds both ends of a name that passes a link.
func (w *Workspace) record(what aspect, name string) (place, error) {
	at, err := w.locate(name)
	if w.reads != nil {
		w.reads.reads.Store(read{what, path.Clean(name)}, true)
		if at.isInside && at.name != name {
			w.reads.reads.Store(read{what, at.name}, true)
		}
	}
	return at, err
}

// Names lists all that was looked at, in order.
func (s *ReadSet) Names() []string {
	return lists.Unique(lists.Map(s.sorted(), func(one read) string { return one.name }))
}

func (s *ReadSet) sorted() (all []read) {
	for key := range s.reads.Range {
		all = append(all, key.(read))
	}
	slices.SortFunc(all, func(a, b read) int { return cmp.Or(cmp.Compare(a.name, b.name), int(a.aspect-b.aspect)) })
	return all
}

// Digest sums up what the reads give in a view. Where two views agree on it, the computation gives the same in both.
func (s *ReadSet) Digest(w *Workspace) [sha256.Size]byte {
	w = w.Recording(nil)
	var answers []byte
	for _, one := range s.sorted() {
		answers = fmt.Appendf(answers, "%d %q ", one.aspect, one.name)
		switch one.aspect {
		case readKind:
			answers = fmt.Appendln(answers, w.Exists(one.name), w.IsDir(one.name))
		case readListing:
			answers = fmt.Appendf(answers, "%q\n", w.committable(one.name))
		case readContent:
			answers = fmt.Appendln(answers, w.Digest(one.name))
		}
	}
	return sha256.Sum256(answers)
}

// committable lists a folder without the names that git ignores, which a revision does not list either.
func (w *Workspace) committable(dir string) []string {
	if at, err := w.locate(dir); err != nil || !at.isInside || w.Ignores(dir) {
		return w.List(dir)
	}
	return slices.DeleteFunc(w.List(dir), func(name string) bool { return w.Ignores(path.Join(dir, name)) })
}

// Has reports whether a change at a path could alter what was read. The path may be a folder.
func (s *ReadSet) Has(changed string) bool {
	for key := range s.reads.Range {
		one := key.(read)
		if Contains(changed, one.name) || one.aspect == readListing && Contains(one.name, changed) {
			return true
		}
	}
	return false
}

// Misses reports whether a path lies in one that was looked for in vain, or holds one.
func (s *ReadSet) Misses(w *Workspace, changed string) bool {
	for _, one := range s.sorted() {
		if (Contains(one.name, changed) || Contains(changed, one.name)) && !w.Recording(nil).Exists(one.name) {
			return true
		}
	}
	return false
}

// HasFile reports whether a file's content was read.
func (s *ReadSet) HasFile(name string) bool {
	_, found := s.reads.Load(read{readContent, name})
	return found
}
