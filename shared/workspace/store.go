package workspace

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
)

// maxBytes is Helm's limit on a whole chart, which is the largest thing that is ever read.
const maxBytes = 100 << 20

// store holds files under names in which no folder is a link.
type store interface {
	// mode returns only the type.
	mode(name string) (fs.FileMode, error)
	// list is in the order of the names.
	list(dir string) ([]entry, error)
	// read returns a file's content, or a link's target.
	read(name string) ([]byte, error)
	ignores(name string) bool
}

// entry is a name in a folder. A snapshot knows its type, and no time, size or permission.
type entry struct {
	name string
	kind fs.FileMode
}

func (e entry) Name() string               { return e.name }
func (e entry) IsDir() bool                { return e.kind.IsDir() }
func (e entry) Type() fs.FileMode          { return e.kind }
func (e entry) Mode() fs.FileMode          { return e.kind }
func (e entry) Info() (fs.FileInfo, error) { return e, nil }
func (entry) Size() int64                  { return 0 }
func (entry) ModTime() time.Time           { return time.Time{} }
func (entry) Sys() any                     { return nil }

func byName(a, b entry) int { return strings.Compare(a.name, b.name) }

// disk remembers each answer of the file system. Without a dir it takes any path, and the system follows the links.
type disk struct {
	dir      string
	journal  *Journal
	modes    workers.Results[string, fs.FileMode]
	listings workers.Results[string, []entry]
	contents workers.Results[string, []byte]
}

func (d *disk) path(name string) string {
	if d.dir == "" {
		return name
	}
	return filepath.Join(d.dir, name)
}

func (d *disk) mode(name string) (fs.FileMode, error) {
	return d.modes.Get(name, func() (fs.FileMode, error) {
		stat := os.Lstat
		if d.dir == "" {
			stat = os.Stat
		}
		info, err := stat(d.path(name))
		var mode fs.FileMode
		if err == nil {
			mode = info.Mode().Type()
		}
		d.journal.note(Lookup{lookupMode, d.dir, name}, []byte(mode.String()), err)
		return mode, err
	})
}

func (d *disk) list(dir string) ([]entry, error) {
	return d.listings.Get(dir, func() (entries []entry, _ error) {
		found, err := os.ReadDir(d.path(dir))
		var answer []byte
		for _, one := range found {
			entries = append(entries, entry{one.Name(), one.Type()})
			answer = append(answer, one.Type().String()+one.Name()+"/"...)
		}
		d.journal.note(Lookup{lookupListing, d.dir, dir}, answer, err)
		return entries, err
	})
}

func (d *disk) read(name string) ([]byte, error) {
	return d.contents.Get(name, func() (data []byte, err error) {
		defer func() { d.journal.note(Lookup{lookupContent, d.dir, name}, data, err) }()
		switch mode, _ := d.mode(name); { // opening it says what else is wrong
		case mode&fs.ModeSymlink != 0:
			target, err := os.Readlink(d.path(name))
			return []byte(target), err
		case isStream(mode):
			d.journal.Abandon()
		}
		return readFile(d.path(name))
	})
}

func isStream(mode fs.FileMode) bool { return mode&^(fs.ModeDir|fs.ModeSymlink) != 0 }

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return nil, source.ErrTooBig
	} else if err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err = data.ReadFrom(io.LimitReader(file, maxBytes+1)); data.Len() > maxBytes {
		return nil, source.ErrTooBig
	}
	return data.Bytes(), err
}

func (*disk) ignores(string) bool { return false }

// tree holds the type of each name in each folder.
type tree map[string]map[string]fs.FileMode

// add adds the folders on the way too.
func (t tree) add(name string, mode fs.FileMode) {
	for dir := path.Dir(name); dir != name; name, dir, mode = dir, path.Dir(dir), fs.ModeDir {
		entries, isKnown := t[dir]
		if !isKnown {
			entries = map[string]fs.FileMode{}
			t[dir] = entries
		}
		if entries[path.Base(name)] = mode; isKnown {
			return
		}
	}
}

func (t tree) find(name string) (fs.FileMode, bool) {
	if t[name] != nil {
		return fs.ModeDir, true
	}
	mode, found := t[path.Dir(name)][path.Base(name)]
	return mode, found
}

func (t tree) mode(name string) (fs.FileMode, error) {
	if mode, found := t.find(name); found {
		return mode, nil
	}
	return 0, notFound(name)
}

func notFound(name string) error { return &fs.PathError{Op: "stat", Path: name, Err: syscall.ENOENT} }

func (t tree) list(dir string) ([]entry, error) {
	mode, err := t.mode(dir)
	if err == nil && !mode.IsDir() {
		err = syscall.ENOTDIR
	}
	return t.entries(dir), err
}

func (t tree) entries(dir string) []entry {
	return lists.Map(slices.Sorted(maps.Keys(t[dir])), func(name string) entry { return entry{name, t[dir][name]} })
}

// overlay lays files over a store.
type overlay struct {
	store
	content map[string][]byte
	names   tree
}

func newOverlay(beneath store, content map[string][]byte) store {
	if len(content) == 0 {
		return beneath
	}
	o := overlay{store: beneath, content: content, names: tree{}}
	for name := range content {
		o.names.add(name, 0)
	}
	return o
}

func (o overlay) mode(name string) (fs.FileMode, error) {
	if mode, found := o.names.find(name); found {
		return mode, nil
	}
	return o.store.mode(name)
}

func (o overlay) list(dir string) ([]entry, error) {
	entries, err := o.store.list(dir)
	if o.names[dir] == nil {
		return entries, err
	}
	entries = append(o.names.entries(dir), entries...)
	slices.SortStableFunc(entries, byName)
	return slices.CompactFunc(entries, func(a, b entry) bool { return a.name == b.name }), nil
}

func (o overlay) read(name string) ([]byte, error) {
	if data, found := o.content[name]; found {
		return data, nil
	}
	return o.store.read(name)
}

// filter hides some files of a store.
type filter struct {
	store
	isHidden func(name string) bool
}

func (f filter) mode(name string) (fs.FileMode, error) {
	mode, err := f.store.mode(name)
	if err == nil && !mode.IsDir() && f.isHidden(name) {
		return 0, fs.ErrNotExist
	}
	return mode, err
}

func (f filter) list(dir string) ([]entry, error) {
	entries, err := f.store.list(dir)
	isHidden := func(e entry) bool { return !e.IsDir() && f.isHidden(path.Join(dir, e.name)) }
	return slices.DeleteFunc(slices.Clone(entries), isHidden), err
}

func (f filter) read(name string) ([]byte, error) {
	if f.isHidden(name) {
		return nil, fs.ErrNotExist
	}
	return f.store.read(name)
}
