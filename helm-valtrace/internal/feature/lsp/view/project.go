// Package view answers an editor's questions about a repository with unsaved text laid over it.
// It has no rule of its own, and each answer has passed the redactor of its app's job.
package view

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// Project is a repository as the disk had it at one time.
type Project struct {
	repository *repository.Repository
	saved      *session.Session
	// err says why the repository cannot be read.
	err    error
	opened time.Time
	reads  workspace.ReadSet

	views atomic.Int64
	// found is the last search for apps that ran to its end.
	found atomic.Pointer[search]

	mu     sync.Mutex
	charts *charts
}

// charts is what the views share for as long as no chart is edited.
type charts struct {
	*session.Session
	// edited holds the unsaved files of charts that it was made for.
	edited map[string]string
	rules  lint.Cache
}

// maxViews bounds the caches, some of which grow with each edit, as of a value that holds a template.
const maxViews = 500

// Open reads a repository's settings. Whatever they say, nothing is downloaded but the charts of helm repo add.
func Open(ctx context.Context, root string, run *session.Session) *Project {
	p := &Project{saved: run, opened: time.Now()}
	p.repository, p.err = repository.Open(ctx, repository.Flags{Root: root}, run)
	if p.err == nil {
		run.AddedRepositories = !run.Offline
		run.Offline, p.repository.Remotes.Cache.Offline = true, true
		p.repository.AsCloned(run, false)
	}
	run.Workspace = run.Workspace.Recording(&p.reads)
	_, _ = run.Workspace.Bytes(config.FileName) // so that a change to it is noticed
	return p
}

// Name returns the name of a file, and false if that lies outside the repository.
func (p *Project) Name(file string) (string, bool) {
	name := p.saved.Workspace.Name(file)
	return name, p.repository != nil && !path.IsAbs(name)
}

// IsStale reports whether a file has changed on disk that an answer depends on, and that is not open.
// It is also true of a project that has served its number of views.
func (p *Project) IsStale(open map[string]*buffer.Buffer) bool {
	isOpen := func(name string) bool { return open[name] != nil && name != config.FileName }
	return p.views.Load() > maxViews || p.repository != nil && p.reads.IsStale(p.saved.Workspace, p.opened, isOpen)
}

// with lays text over the disk. Its files are read anew, so that one which git ignores is marked as secret.
func (p *Project) with(texts map[string]string) *workspace.Workspace {
	content := map[string][]byte{}
	for name, text := range texts {
		content[name] = []byte(text)
	}
	w := p.saved.Workspace.With(content)
	w.Files = &source.Set{}
	return w
}

// chartsFor returns the charts as they are with some text.
func (p *Project) chartsFor(texts map[string]string, apps []target.Target) *charts {
	edited := maps.Clone(texts)
	maps.DeleteFunc(edited, func(name, text string) bool {
		saved, err := p.saved.Workspace.Bytes(name)
		isRead := slices.ContainsFunc(apps, func(app target.Target) bool { return readsThroughChart(app, name) })
		return !isRead && !p.isChartsOwn(name) || err == nil && string(saved) == text
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.charts == nil || !maps.Equal(p.charts.edited, edited) {
		p.charts = &charts{Session: p.saved.In(p.with(edited)), edited: edited}
		p.charts.Apps = apps
	}
	return p.charts
}

// isChartsOwn tells a chart's files from the values of an environment, which often lie beside or below Chart.yaml.
func (p *Project) isChartsOwn(name string) bool {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if p.saved.Workspace.IsFile(path.Join(dir, "Chart.yaml")) {
			switch first, _, _ := strings.Cut(strings.TrimPrefix(name, dir+"/"), "/"); first {
			case "Chart.yaml", "requirements.yaml", "values.yaml", "values.schema.json", "templates", "crds", "files":
				return true
			}
		}
		if dir == "." {
			return false
		}
	}
}
