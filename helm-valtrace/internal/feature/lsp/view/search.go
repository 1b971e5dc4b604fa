package view

import (
	"context"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
)

// search is the apps that a project has with some unsaved texts.
type search struct {
	repository.Apps
	all   []target.Target
	texts map[string]string
	// files are those that the providers have read for more than a look at their kinds.
	files *source.Set
}

// search finds the apps. That takes long in a large repository, so it is left out where no app can have changed.
func (p *Project) search(ctx context.Context, texts map[string]string) (*search, error) {
	if last := p.found.Load(); last != nil && last.holdsFor(texts) {
		return last, nil
	}
	edited := *p.repository
	edited.Workspace = p.with(texts)
	run := p.saved.In(edited.Workspace)
	apps, err := edited.Find(ctx, run)
	if err != nil {
		return nil, err
	}
	for _, app := range run.Apps {
		if !app.IsRelease() {
			app.Manifests.Build = toItsEnd(app.Manifests.Build)
		}
	}
	found := &search{Apps: apps, all: run.Apps, texts: texts, files: edited.Workspace.Files.With(nil)}
	p.found.Store(found)
	return found, nil
}

// toItsEnd is for a build that keeps its result, which later views may ask for.
func toItsEnd(build func(context.Context) target.Built) func(context.Context) target.Built {
	return func(ctx context.Context) target.Built { return build(context.WithoutCancel(ctx)) }
}

// holdsFor reports whether other texts differ only in values files that the apps name, and no provider has read.
func (s *search) holdsFor(texts map[string]string) bool {
	for _, name := range lists.Keys(s.texts, texts) {
		old, wasOpen := s.texts[name]
		now, isOpen := texts[name]
		if wasOpen != isOpen || old != now && (strings.Contains(old+now, "apiVersion:") || !s.isOnlyNamed(name)) {
			return false
		}
	}
	return true
}

func (s *search) isOnlyNamed(name string) bool {
	return s.files.Lookup(name) == nil && slices.ContainsFunc(s.all, func(app target.Target) bool {
		return slices.ContainsFunc(app.Layers, func(l target.Layer) bool { return l.File == name })
	})
}
