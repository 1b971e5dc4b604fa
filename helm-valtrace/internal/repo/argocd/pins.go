package argocd

import (
	"context"
	"path"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// revisionOf returns the folder that holds the files of a source of this repository, or "" for the work tree.
func (a *application) revisionOf(source *values.Node) string {
	pin, isPinned := a.in.Pin("Application "+a.name, source.Find("targetRevision"), provider.AnyRef)
	if !isPinned {
		return ""
	}
	if pin.Origin = a.places.Resolve(pin.Origin); !slices.Contains(a.pins, pin) {
		a.pins = append(slices.Clip(a.pins), pin)
	}
	return pin.Dir
}

// pinnedFolders knows the files of the work tree that wait behind a pin.
type pinnedFolders struct {
	mu  sync.Mutex
	all []pinnedFolder
}

// pinnedFolder is a source that is read at another revision, and the root that leads to it.
type pinnedFolder struct {
	root  *values.Node
	reads func(file string) bool
}

// notePinned records what a source would read in the work tree.
func (m *manifestSource) notePinned(ctx context.Context) {
	s := m.source
	if workspace.PinOf(s.dir) == "" {
		return
	}
	dir := workspace.Unpinned(s.dir)
	reads := func(file string) bool {
		isBelow := path.Dir(file) == dir || isTrue(s.Find("directory", "recurse")) && workspace.Contains(dir, file)
		return isBelow && s.takes(workspace.InRevisionOf(s.dir, file))
	}
	if s.tool == kustomizeTool {
		inputs := m.finder.build(ctx, dir, nil).inputs
		reads = func(file string) bool { return slices.Contains(inputs, file) }
	}
	m.pinned.mu.Lock()
	defer m.pinned.mu.Unlock()
	m.pinned.all = append(m.pinned.all, pinnedFolder{m.root, reads})
}

// isBehindPin spots a root that is only the next version of what an app deploys from another revision.
func (f *finder) isBehindPin(root *values.Node) bool {
	isRead := false
	for _, folder := range f.pinned.all {
		if folder.reads(root.Origin.Source) {
			if folder.root == root { // it deploys itself, and its pin is the one that counts
				return false
			}
			isRead = true
		}
	}
	_, isDeployed := f.deployed.Load(root)
	return isRead && !isDeployed
}
