package change

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// surveyor finds the apps of both sides. It looks at today's, and at the base only once that may have others.
type surveyor struct {
	*Change
	// own is the base as it was committed, and has a say in what is trusted.
	base, own, today repository.Side

	// shared holds today's apps, once the base has taken them over.
	shared atomic.Pointer[repository.Survey]
}

// survey reports whether the base has taken over today's apps.
func (s *surveyor) survey(ctx context.Context, mayShare bool) (isShared bool, err error) {
	var beforeErr error
	findInBase := sync.OnceValue(func() (found *repository.Survey) {
		if found = s.shared.Load(); found == nil {
			found, beforeErr = s.base.Survey(ctx, nil)
		}
		return found
	})
	s.trust(ctx, findInBase)
	begin := sync.OnceValue(func() func() error { return workers.Start(ctx, func() { s.before = findInBase() }) })
	var watch *workspace.Watch
	if mayShare {
		watch = s.watch(func() { begin() })
	}
	if watch == nil {
		begin()
	}
	s.after, err = s.today.Survey(ctx, &s.base)
	if isShared = watch.End() && err == nil && !s.needsOwnBuilds(s.after); isShared {
		s.shareFiles()
		s.shared.Store(s.after.ForBase())
	}
	cancelled := begin()()
	return isShared && s.before == s.shared.Load(), cmp.Or(cancelled, err, beforeErr)
}

// trust keeps the change to the addresses that the committed base names.
func (s *surveyor) trust(ctx context.Context, findInBase func() *repository.Survey) {
	if s.own == s.base {
		s.trustOnly(func() []target.Target { return findInBase().Apps })
		return
	}
	s.trustOnly(func() []target.Target {
		found, _ := s.own.Survey(ctx, nil) // that of the base has the same error
		return found.Apps
	})
	s.Before.Trusts = s.After.Trusts
}

// watch returns nil where the sides differ in more than what the search itself reads.
func (s *surveyor) watch(onDiffer func()) (watch *workspace.Watch) {
	if s.sides == nil || s.own != s.base || s.isEdited(config.FileName) {
		return nil
	}
	// No tool goes by the name of a page of prose. One that takes any file also reads it.
	s.After.Workspace, watch = s.sides.Watch(isProse, onDiffer)
	s.today.Workspace = s.After.Workspace
	return watch
}

// needsOwnBuilds spots a changed file behind a build that can only read today's side.
func (s *surveyor) needsOwnBuilds(today *repository.Survey) bool {
	isChanged := func(glob string) bool { return len(s.changedIn(glob)) > 0 }
	hasChangedFiles := func(step target.Step) bool { return slices.ContainsFunc(step.Files, s.isEdited) }
	isStuck := func(app target.Target) bool {
		return slices.ContainsFunc(app.After.Steps, hasChangedFiles) ||
			!app.IsRelease() && app.Manifests.BuildBase == nil && slices.ContainsFunc(app.Manifests.Reads, isChanged)
	}
	hasChangedParts := func(gap target.Gap) bool { return gap.Parts != nil && slices.ContainsFunc(gap.Paths, isChanged) }
	return slices.ContainsFunc(today.Apps, isStuck) || slices.ContainsFunc(today.Gaps, hasChangedParts)
}

// shareFiles gives the base the files that the search has kept, since it has marked those that must not be quoted.
func (s *surveyor) shareFiles() {
	today := s.After.Workspace.Files
	for _, name := range today.Names() {
		if !s.isEdited(name) {
			s.Before.Workspace.Files.Keep(today.Lookup(name))
		}
	}
}
