package workspace

import (
	"os"
	"path"
	"slices"
	"time"

	"kustz-valtrace/shared/workers"
)

// clockSlack covers the file systems that round a file's time down.
const clockSlack = 2 * time.Second

// IsStale reports whether the disk no longer gives what was read through a rooted view that was opened at some time.
// It reads only what has been touched since, and passes over the content of the files for which isOpen holds.
func (s *ReadSet) IsStale(w *Workspace, opened time.Time, isOpen func(name string) bool) bool {
	now, err := Rooted(w.Dir)
	if err != nil {
		return false // there is nothing to read in its place
	}
	w = w.Recording(nil).WithPrivate()
	var touched workers.Memo[string, bool]
	isTouched := func(name string) bool {
		return touched.Get(name, func() bool {
			info, err := os.Stat(w.OnDisk(name))
			return err != nil || info.ModTime().After(opened.Add(-clockSlack))
		})
	}
	for key := range s.reads.Range {
		one := key.(read)
		// A file that is moved here keeps its time, and its folder gets a new one.
		isOwn := MountOf(one.name) == "" && w.Check(one.name) == nil
		if isOwn && (isTouched(one.name) || isTouched(path.Dir(one.name))) && one.differs(w, now, isOpen) {
			return true
		}
	}
	return false
}

func (r read) differs(a, b *Workspace, isOpen func(name string) bool) bool {
	switch r.aspect {
	case readListing:
		return !slices.Equal(a.List(r.name), b.List(r.name))
	case readContent:
		return !isOpen(r.name) && !Same(a, b, r.name)
	}
	return a.Exists(r.name) != b.Exists(r.name) || a.IsDir(r.name) != b.IsDir(r.name)
}
