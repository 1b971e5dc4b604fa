package view

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// View is a project with one version of each open file. It works out nothing until it is asked, and each thing once.
type View struct {
	// Open holds the text of the open files, by name.
	Open map[string]*buffer.Buffer

	// ctx ends with the view. What is worked out under it serves every request, so no one request may cancel it.
	ctx     context.Context
	project *Project
	survey  func() *survey

	readers  workers.Memo[string, []target.Target]
	findings workers.Results[string, diag.List]
	readings workers.Memo[string, *reading]
	files    workers.Memo[string, File]
	studies  studies
}

// survey is the apps of a view.
type survey struct {
	repository.Apps
	session *session.Session
	rules   *lint.Cache
	// mended holds the open files as the apps read them.
	mended map[string]buffer.Mended
}

// View returns the project with some open files. Once ctx has ended, its answers may be incomplete.
func (p *Project) View(ctx context.Context, open map[string]*buffer.Buffer) *View {
	v := &View{Open: open, ctx: ctx, project: p}
	p.views.Add(1)
	v.survey = sync.OnceValue(v.findApps)
	return v
}

func (v *View) findApps() *survey {
	p := v.project
	s := &survey{session: p.saved, mended: map[string]buffer.Mended{}}
	if p.err != nil {
		s.Problems = diag.From(p.err)
		return s
	}
	texts := map[string]string{}
	for name, text := range v.Open {
		s.mended[name] = buffer.Mended{Buffer: text}
		isYAML := path.Ext(name) == ".yaml" || path.Ext(name) == ".yml"
		if isTemplate := p.isChartsOwn(name) && path.Base(name) != "values.yaml"; isYAML && !isTemplate {
			s.mended[name] = text.Mend(name)
		}
		texts[name] = s.mended[name].Text
	}
	found, err := p.search(v.ctx, texts)
	if err != nil {
		s.Problems.Add(err)
		return s
	}
	charts, w := p.chartsFor(texts, found.all), p.with(texts)
	w.Files = found.files.With(nil)
	for name := range texts {
		_, _ = w.Read(name) // for its ignore comments; the app that reads it reports why it cannot
	}
	s.Apps, s.rules = found.Apps, &charts.rules
	s.session = charts.Edited(context.WithoutCancel(v.ctx), w)
	s.session.Apps = found.all
	return s
}

// readersOf lists the apps that read a file, chosen or not, releases first.
func (v *View) readersOf(name string) []target.Target {
	return v.readers.Get(name, func() []target.Target {
		s := v.survey()
		var reached workers.Memo[string, bool]
		reaches := func(glob string) bool {
			return reached.Get(glob, func() bool { return leadsTo(s.session.Workspace, glob, name) })
		}
		readers := lists.Filter(slices.Concat(s.Chosen, s.Others), func(app target.Target) bool {
			return names(app, name) || !app.IsRelease() && slices.ContainsFunc(app.Manifests.Reads, reaches)
		})
		releases, others := lists.Partition(readers, target.Target.IsRelease)
		return append(releases, others...)
	})
}

// names reports whether a file declares an app, or holds its values or its chart.
func names(app target.Target, name string) bool {
	_, isLayer := app.Footprint()[name]
	isAbout := func(f *diag.Finding) bool { return f.Origin.Source == name }
	isDefault := func(l target.Layer) bool { return l.File == name }
	return isLayer || isChartsFile(app, name) || app.Origin.Source == name || app.Chart.Origin.Source == name ||
		slices.ContainsFunc(app.Chart.Defaults, isDefault) || readsThroughChart(app, name) ||
		slices.ContainsFunc(slices.Concat(app.Findings, diag.From(app.Err)), isAbout)
}

// isChartsFile reports whether a file is the values.yaml or the Chart.yaml of an app's local chart.
func isChartsFile(app target.Target, name string) bool {
	isOwn := path.Base(name) == "values.yaml" || path.Base(name) == "Chart.yaml"
	return isOwn && app.Chart.Local && path.Dir(name) == app.Chart.Reference
}

// readsThroughChart reports whether an app takes a values file from its chart, as that was loaded.
func readsThroughChart(app target.Target, name string) bool {
	layers := slices.Concat(app.Chart.Defaults, app.Layers)
	return app.Chart.Local && slices.ContainsFunc(layers, func(l target.Layer) bool {
		return l.ChartFile != "" && path.Join(app.Chart.Reference, l.ChartFile) == name
	})
}

// leadsTo reports whether a build that reads a glob reads a file.
func leadsTo(w *workspace.Workspace, glob, name string) bool {
	matches, _ := doublestar.Glob(w.FS(), glob, doublestar.WithNoFollow()) // a bad glob matches nothing
	return slices.ContainsFunc(matches, func(match string) bool {
		if kustomize.FileIn(w, match) == "" {
			return workspace.Contains(match, name)
		}
		reads := &workspace.ReadSet{}
		kustomize.Inputs(w.Recording(reads), match)
		return reads.Has(name)
	})
}

// keyOf tells an app from the others of a view.
func keyOf(apps ...target.Target) string {
	return strings.Join(lists.Map(apps, func(app target.Target) string { return app.ID }), "\n")
}
