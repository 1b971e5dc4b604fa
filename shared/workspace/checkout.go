package workspace

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"kustz-valtrace/shared/workers"
)

// The modes of git's entries that are no plain file.
const (
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// checkout is a folder on disk, with what git knows of it. git is asked only when an answer depends on that.
type checkout struct {
	disk
	index      func() *index
	submodules workers.Memo[string, *checkout]
}

// index is empty for a folder of which git knows nothing.
type index struct {
	// names holds what is tracked, and what git add would add.
	names tree
	// untracked are the files that git add would add, and sparse those that a sparse checkout may leave out.
	untracked, sparse, submodules map[string]bool
}

func newCheckout(dir string, j *Journal) *checkout {
	return &checkout{disk: disk{dir: dir, journal: j}, index: sync.OnceValue(func() *index { return readIndex(dir, j) })}
}

func readIndex(dir string, j *Journal) *index {
	x := &index{names: tree{}, untracked: map[string]bool{}, sparse: map[string]bool{}, submodules: map[string]bool{}}
	// It fails outside a repository, where nothing is ignored.
	out, _ := git(context.Background(), dir, nil, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
	j.note(Lookup{lookupIndex, dir, ""}, []byte(out), nil)
	for _, record := range records(out) {
		status, name, _ := strings.Cut(record, " ")
		if status == "?" {
			if !strings.HasSuffix(name, "/") { // which is another repository
				x.untracked[name] = true
				x.names.add(name, 0)
			}
			continue
		}
		head, name, _ := strings.Cut(name, "\t")
		x.names.add(name, 0)
		if status == "S" {
			x.sparse[name] = true
		}
		if strings.HasPrefix(head, modeSubmodule) {
			x.submodules[name] = true
		}
	}
	return x
}

// ignores counts a folder that holds nothing of git's, such as an empty one.
func (c *checkout) ignores(name string) bool {
	x := c.index()
	if _, isKnown := x.names.find(name); isKnown || len(x.names) == 0 {
		return false
	}
	if dir, below, found := cutAt(x.submodules, name); found {
		return c.submodule(dir).ignores(below)
	}
	return true
}

// isUntracked is true for a file that git would add, too.
func (c *checkout) isUntracked(name string) bool {
	if dir, below, found := cutAt(c.index().submodules, name); found {
		return c.submodule(dir).isUntracked(below)
	}
	return c.index().untracked[name] || c.ignores(name)
}

// isLeftOut reports whether a sparse checkout has left a file out.
func (c *checkout) isLeftOut(name string) bool {
	if !c.index().sparse[name] {
		return false
	}
	_, err := c.mode(name)
	return err != nil
}

// isBehindLink spots a name whose folder has become a link, which may lead anywhere.
func (c *checkout) isBehindLink(name string) bool {
	link, _ := firstLink(c, path.Dir(name))
	return link != ""
}

func (c *checkout) submodule(name string) *checkout {
	return c.submodules.Get(name, func() *checkout { return newCheckout(filepath.Join(c.dir, name), c.journal) })
}

// isCheckedOut is false for a submodule that has not been initialised.
func (c *checkout) isCheckedOut(submodule string) bool {
	_, err := c.mode(path.Join(submodule, ".git"))
	return err == nil
}

// cutAt finds the folder that a name lies in or is, and returns the rest of the name.
func cutAt[V any](folders map[string]V, name string) (dir, below string, found bool) {
	for dir := range folders {
		if Contains(dir, name) {
			return dir, path.Join(".", name[len(dir):]), true
		}
	}
	return "", "", false
}

func typeOf(gitMode string) fs.FileMode {
	switch gitMode {
	case modeLink:
		return fs.ModeSymlink
	case modeSubmodule:
		return fs.ModeDir
	}
	return 0
}
