package workspace

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"syscall"

	"kustz-valtrace/shared/workers"
)

// snapshot is one commit of many. It opens a folder only when that is asked for, and shares what has not changed
// with the other commits. A submodule is an empty folder.
type snapshot struct {
	cache *objectCache
	// root names the top folder for git.
	root    string
	today   *checkout
	lent    []string
	folders workers.Results[string, folder]
}

// folder is a tree of git's, by its names.
type folder map[string]treeEntry

type treeEntry struct {
	mode fs.FileMode
	// id is "" for a submodule.
	id string
}

func (s *snapshot) find(name string) (treeEntry, error) {
	if name == "." {
		return treeEntry{fs.ModeDir, s.root}, nil
	}
	parent, err := s.folder(path.Dir(name))
	found, exists := parent[path.Base(name)]
	if err == nil && !exists {
		err = &fs.PathError{Op: "stat", Path: name, Err: syscall.ENOENT}
	}
	return found, err
}

func (s *snapshot) folder(dir string) (folder, error) {
	return s.folders.Get(dir, func() (folder, error) {
		switch found, err := s.find(dir); {
		case err != nil || found.id == "":
			return nil, err
		case !found.mode.IsDir():
			return nil, syscall.ENOTDIR
		default:
			return s.cache.folder(found.id)
		}
	})
}

// isLent also holds for the folders on the way to what is lent.
func (s *snapshot) isLent(name string) bool {
	return slices.ContainsFunc(s.lent, func(lent string) bool { return Contains(lent, name) || Contains(name, lent) })
}

func (s *snapshot) mode(name string) (fs.FileMode, error) {
	found, err := s.find(name)
	if err != nil && s.isLent(name) {
		return s.today.mode(name)
	}
	return found.mode, err
}

func (s *snapshot) list(dir string) ([]entry, error) {
	own, err := s.folder(dir)
	entries := make([]entry, 0, len(own))
	for _, name := range slices.Sorted(maps.Keys(own)) {
		entries = append(entries, entry{name, own[name].mode})
	}
	if !s.isLent(dir) {
		return entries, err
	}
	todays, todaysErr := s.today.list(dir)
	for _, one := range todays {
		if _, has := own[one.name]; !has && s.isLent(path.Join(dir, one.name)) {
			entries = append(entries, one)
		}
	}
	if slices.SortFunc(entries, byName); todaysErr == nil {
		return entries, nil
	}
	return entries, err
}

func (s *snapshot) read(name string) ([]byte, error) {
	found, err := s.find(name)
	switch {
	case err != nil && s.isLent(name):
		return s.today.read(name)
	case err != nil || found.mode.IsDir():
		return nil, cmp.Or[error](err, syscall.EISDIR)
	}
	return s.cache.blob(found.id)
}

func (*snapshot) ignores(string) bool { return false }

// cacheBytes bounds what a walk through thousands of commits keeps.
const cacheBytes = 64 << 20

// objectCache remembers git's objects by their ids.
type objectCache struct {
	objects *objects
	idBytes int

	mu      sync.Mutex
	size    int
	blobs   map[string][]byte
	folders map[string]folder
}

// fetch makes room for an object. The caller holds the lock.
func (c *objectCache) fetch(id, kind string) ([]byte, error) {
	if c.blobs == nil || c.size > cacheBytes {
		c.size, c.blobs, c.folders = 0, map[string][]byte{}, map[string]folder{}
	}
	data, err := c.objects.object(id, kind)
	c.size += len(data)
	return data, err
}

func (c *objectCache) blob(id string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if data, isKnown := c.blobs[id]; isKnown {
		return data, nil
	}
	data, err := c.fetch(id, "blob")
	if err == nil {
		c.blobs[id] = data
	}
	return data, err
}

func (c *objectCache) folder(id string) (folder, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.folders[id]; known != nil {
		return known, nil
	}
	data, err := c.fetch(id, "tree")
	if err != nil {
		return nil, err
	}
	entries := folder{}
	for head, rest, found := bytes.Cut(data, []byte{0}); found && len(rest) >= c.idBytes; {
		mode, name, _ := bytes.Cut(head, []byte(" "))
		one := treeEntry{typeOf(string(mode)), hex.EncodeToString(rest[:c.idBytes])}
		switch string(mode) {
		case "40000":
			one.mode = fs.ModeDir
		case modeSubmodule:
			one.id = ""
		}
		if fs.ValidPath(string(name)) && string(name) != "." && !bytes.Contains(name, []byte("/")) {
			entries[string(name)] = one
		}
		head, rest, found = bytes.Cut(rest[c.idBytes:], []byte{0})
	}
	c.folders[id] = entries
	return entries, nil
}
