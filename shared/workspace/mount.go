package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workers"
)

// Commit holds the files of another repository, straight from git's objects.
type Commit struct {
	// ID is that of its tree.
	ID         string
	dir        string
	names      tree
	ids        map[string]string
	submodules map[string]bool
	objects    *objects
	contents   workers.Results[string, []byte]
}

// OpenCommit reads a ref of a bare repository. It needs no closing.
func OpenCommit(ctx context.Context, dir, ref string) (*Commit, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return openCommit(ctx, dir, []string{"GIT_DIR=" + dir}, ref)
}

func openCommit(ctx context.Context, dir string, env []string, ref string) (*Commit, error) {
	id, idErr := git(ctx, dir, env, "rev-parse", "--verify", ref+"^{tree}")
	listing, listErr := git(ctx, dir, env, "ls-tree", "-r", "-z", ref)
	if err := cmp.Or(idErr, listErr); err != nil {
		return nil, err
	}
	c := &Commit{
		ID: id, dir: dir, names: tree{".": {}}, ids: map[string]string{}, submodules: map[string]bool{},
		objects: newObjects(context.WithoutCancel(ctx), dir, env),
	}
	c.objects.lifetime = time.Second
	for _, record := range records(listing) {
		if mode, id, name := parseEntry(record); fs.ValidPath(name) {
			c.names.add(name, typeOf(mode))
			c.ids[name] = id
			if mode == modeSubmodule {
				c.submodules[name] = true
			}
		}
	}
	return c, nil
}

// mounted is a commit whose names start with a folder, which may be ".".
type mounted struct {
	*Commit
	at string
}

func (m mounted) own(name string) string {
	if m.at == "." {
		return name
	}
	return path.Join(".", strings.TrimPrefix(name, m.at))
}

func (m mounted) mode(name string) (fs.FileMode, error) { return m.names.mode(m.own(name)) }

func (m mounted) list(dir string) ([]entry, error) { return m.names.list(m.own(dir)) }

func (m mounted) read(name string) ([]byte, error) {
	if mode, err := m.mode(name); err != nil || mode.IsDir() {
		return nil, cmp.Or[error](err, syscall.EISDIR)
	}
	id := m.ids[m.own(name)]
	return m.contents.Get(id, func() ([]byte, error) { return m.objects.blob(id) })
}

func (mounted) ignores(string) bool { return false }

var mountFolder = regexp.MustCompile(`^([^@!]+@[^@!]+!)(?:/|$)`)

// MountOf returns the folder of the other repository in which a clean name lies, such as github.com/org/repo@v1!
// It is "" for a name of this repository.
func MountOf(name string) string {
	if !strings.Contains(name, "!") { // far quicker than the pattern, for nearly every name
		return ""
	}
	if match := mountFolder.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// Mount shows a commit as a folder that no link can leave, and returns that folder. name has the form REPOSITORY@REF.
// No listing has the folder, and all views that come from one Rooted share it.
func (w *Workspace) Mount(name string, commit *Commit) string {
	dir := name + "!"
	if first, _ := w.mounts.LoadOrStore(dir, commit); first.(*Commit).ID != commit.ID { // two addresses look alike
		dir = name + "-" + commit.ID + "!"
		w.mounts.Store(dir, commit)
	}
	return dir
}

// locateMounted is locate for a name in a mounted folder, and returns false for any other.
func (w *Workspace) locateMounted(name string) (at place, isMounted bool, err error) {
	if !strings.Contains(name, "!") {
		return place{}, false, nil
	}
	name = path.Clean(filepath.ToSlash(name))
	dir := MountOf(name)
	found, isMounted := w.mounts.Load(dir)
	if !isMounted {
		return place{}, false, nil
	}
	files := mounted{found.(*Commit), dir}
	alone := Workspace{Dir: files.dir, inside: mounted{files.Commit, "."}}
	below, inside := alone.follow(files.own(name))
	if !inside {
		return place{}, true, LeavesMount(name)
	}
	if _, _, isInSubmodule := cutAt(files.submodules, below); isInSubmodule {
		return place{}, true, diag.Errorf(diag.InFile(name), "this path leads into a submodule, which is not fetched").
			Under("unreadable", "").
			Fix("name the submodule's own repository as a remote base")
	}
	at = place{store: files, name: path.Join(dir, below), isInside: true, isMounted: true}
	if w.isLeftOut != nil && PinOf(dir) != "" {
		at.store = filter{files, w.isLeftOut}
	}
	return at, true, nil
}

// LeavesMount is the error for a name that leads from one repository into another, or out of all.
func LeavesMount(name string) error {
	return diag.Errorf(diag.InFile(name), "this path leads out of the repository that names it").
		Under("outside-root", "").
		Fix("name another repository by its URL")
}
