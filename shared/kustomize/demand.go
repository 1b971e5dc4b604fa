package kustomize

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/remote"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

var (
	errNotReached = errors.New("the change does not reach it")
	errOneSided   = errors.New("a remote base of this build can be fetched on only one side of the change")
)

// Demand keeps the two sides of a change from fetching for a build that is the same in both. Build both sides, and
// do so anew while Again says so. Any build after that fetches what it names.
type Demand struct {
	Before, After *Remotes
	// Reaches, if set, knows folders whose builds read a changed file. They fetch at once, which saves a round.
	Reaches func(dir string) bool

	pool      pool
	mu        sync.Mutex
	folders   map[string]*folderDemand
	isSettled bool
}

// folderDemand is what the two sides have found of the builds of one folder.
type folderDemand struct {
	// postponed holds the builds that have left their bases out, and failures the entries that could not be fetched.
	postponed [2][]*Postponed
	failures  [2]map[string]error
	// isBuilt says which sides have the folder, and hasFetched that one of them has got a base.
	isBuilt    [2]bool
	hasFetched bool
	// isOneSided leaves all bases out on both sides, so that objects which are only missing do not count as changed.
	isWanted, isOneSided bool
}

// Postponed stands for a build that has not fetched its remote bases yet.
type Postponed struct{ inputs [sha256.Size]byte }

// DependsOn adds to the inputs of the build, as the variables that are put into its objects do.
func (p *Postponed) DependsOn(plain any) {
	p.inputs = sha256.Sum256(fmt.Appendf(p.inputs[:], "%#v", plain))
}

// NewDemand trusts the change only with the repositories and the remote files that its base names.
func NewDemand(cache *remote.Cache, base *workspace.Workspace) *Demand {
	d := &Demand{folders: map[string]*folderDemand{}}
	d.Before = &Remotes{Cache: cache, demand: d}
	d.After = &Remotes{Cache: cache, demand: d, side: 1, known: newKnown(Fetching(base, &Remotes{Cache: cache}))}
	return d
}

// Again reports whether the builds so far have shown that some must fetch more, or less.
func (d *Demand) Again() (again bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range d.folders {
		sameFailures := maps.EqualFunc(f.failures[0], f.failures[1], func(error, error) bool { return true })
		switch {
		case !f.isWanted && !maps.Equal(inputsOf(f.postponed[0]), inputsOf(f.postponed[1])):
			f.isWanted, again = true, true
		case !f.isOneSided && !sameFailures && f.isBuilt[0] && f.isBuilt[1]:
			f.isOneSided, again = true, again || f.hasFetched
		}
	}
	d.isSettled = !again
	return again
}

// Mirror stands in for the builds of the base, where those would read the same as today's have.
func (d *Demand) Mirror() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range d.folders {
		f.postponed[0], f.failures[0], f.isBuilt[0] = slices.Clone(f.postponed[1]), maps.Clone(f.failures[1]), f.isBuilt[1]
	}
}

// Widen makes all builds fetch, if some have not and isNeeded says so. It reports whether they must run again.
func (d *Demand) Widen(isNeeded func() bool) bool {
	d.mu.Lock()
	idle := slices.DeleteFunc(slices.Collect(maps.Values(d.folders)), func(f *folderDemand) bool { return f.isWanted })
	d.mu.Unlock()
	if len(idle) == 0 || !isNeeded() {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range idle {
		f.isWanted, d.isSettled = true, false
	}
	return true
}

func inputsOf(builds []*Postponed) map[Postponed]bool {
	return lists.Set(builds, func(build *Postponed) Postponed { return *build })
}

// admit says why a build is not to fetch an entry. A nil demand admits all.
func (d *Demand) admit(t *Trace, entry string) error {
	if d == nil {
		return nil
	}
	isReached := d.Reaches != nil && d.Reaches(t.dir)
	d.mu.Lock()
	defer d.mu.Unlock()
	f, side := d.folder(t.dir), t.builder.remotes.side
	if !d.isSettled {
		f.isBuilt[side], f.isWanted = true, f.isWanted || isReached
	}
	switch {
	case f.isOneSided:
		return cmp.Or(f.failures[side][entry], errOneSided)
	case f.isWanted || d.isSettled && t.request.Charts == nil: // a base's own charts would shift the indices
		return nil
	case t.result.Postponed == nil:
		t.result.Postponed = &Postponed{}
		f.postponed[side] = append(f.postponed[side], t.result.Postponed)
	}
	return errNotReached
}

func (d *Demand) record(t *Trace, entry string, failure error) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if f := d.folder(t.dir); failure == nil {
		f.hasFetched = true
	} else {
		f.failures[t.builder.remotes.side][entry] = failure
	}
}

func (d *Demand) folder(dir string) *folderDemand {
	if d.folders[dir] == nil {
		d.folders[dir] = &folderDemand{failures: [2]map[string]error{{}, {}}}
	}
	return d.folders[dir]
}

// noteInputs sums up all that a postponed build has read.
func (t *Trace) noteInputs() {
	if t.result.Postponed == nil {
		return
	}
	if t.request.Overlay != nil {
		t.result.Postponed.DependsOn(t.request.Overlay.Plain())
	}
	if t.request.Edit != nil && len(t.result.Steps) > 0 {
		t.result.Postponed.DependsOn(lists.Map(t.result.Steps, (*values.Node).Plain))
	}
	for _, name := range t.inputs {
		t.result.Postponed.DependsOn(fmt.Sprint(name, t.builder.workspace.Digest(name)))
	}
}
