package workspace

import (
	"context"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"kustz-valtrace/shared/workers"
)

// pinPrefix starts the folder of another revision of this repository, such as repo@v1!
const pinPrefix = "repo@"

// history is the other revisions of a rooted workspace's repository.
type history struct {
	refs    func() []string
	commits workers.Results[string, *Commit]
}

func newHistory(dir string) *history {
	return &history{refs: sync.OnceValue(func() []string {
		out, _ := git(context.Background(), dir, nil, "for-each-ref", "--format=%(refname)") // without git there are none
		return strings.Fields(out)
	})}
}

// WithoutHistory returns a view that knows no other revision, for a reader of the files that a user edits.
func (w *Workspace) WithoutHistory() *Workspace {
	present := *w
	present.history = nil
	return &present
}

// Refs lists the full names of the clone's tags and branches.
func (w *Workspace) Refs() []string {
	if w.history == nil {
		return nil
	}
	return w.history.refs()
}

// MountRevision shows a commit of this repository as a folder that is called after name. It returns "" if the clone
// lacks it. With offline, a partial clone fetches nothing.
func (w *Workspace) MountRevision(name, revision string, offline bool) string {
	if w.history == nil || revision == "" || strings.HasPrefix(revision, "-") {
		return ""
	}
	commit, err := w.history.commits.Get(revision, func() (*Commit, error) {
		return openCommit(context.Background(), w.Dir, offlineEnv(offline), revision)
	})
	if err != nil {
		w.Journal.Abandon() // git may fetch it later
		return ""
	}
	return w.Mount(pinPrefix+strings.NewReplacer("@", "-", "!", "-").Replace(name), commit)
}

// MountBase is MountRevision for the base of a comparison, and returns "" outside one.
func (w *Workspace) MountBase(offline bool) string {
	return w.MountRevision("base", w.base, offline)
}

func offlineEnv(offline bool) []string {
	if offline {
		return []string{"GIT_ALLOW_PROTOCOL=none"}
	}
	return nil
}

// PinOf returns the folder of the revision of this repository in which a name lies. It is "" for any other name.
func PinOf(name string) string {
	if !strings.HasPrefix(name, pinPrefix) {
		return ""
	}
	return MountOf(name)
}

// Unpinned returns the name that a file of another revision has in the work tree, and any other name as it is.
func Unpinned(name string) string {
	if dir := PinOf(name); dir != "" {
		return path.Join(".", strings.TrimPrefix(name, dir))
	}
	return name
}

// InRevisionOf returns the name of a path from the repository's root, in the revision in which another name lies.
// A path that leads out of the root stays as it is, to be refused.
func InRevisionOf(other, name string) string {
	if dir := PinOf(other); dir != "" && filepath.IsLocal(name) {
		return path.Join(dir, name)
	}
	return name
}
