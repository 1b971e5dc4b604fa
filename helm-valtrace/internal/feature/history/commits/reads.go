package commits

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// reach is how much of an app a commit may have changed.
type reach int

const (
	reachesNothing reach = iota
	// reachesValues is for an edit to a release's values file or chart, which leaves its declaration as it is.
	reachesValues
	reachesDeclaration
)

// reads is all that any version of the app has read so far.
type reads struct {
	declaration, values, chart workspace.ReadSet
	// folders hold its values files. One that is deleted there may have matched a glob.
	folders map[string]bool
}

func (r *reads) reach(entry workspace.LogEntry) (most reach) {
	for _, file := range entry.Files {
		isRead := r.values.Has(file.Name) || r.chart.Has(file.Name)
		switch {
		case r.declaration.Has(file.Name), file.Status == "D" && r.folders[path.Dir(file.Name)]:
			return reachesDeclaration
		// A hidden file in a chart, such as .argocd-source.yaml, speaks to its tool.
		case isRead && (file.Status != "M" || strings.HasPrefix(path.Base(file.Name), ".")):
			return reachesDeclaration
		case isRead:
			most = reachesValues
		}
	}
	return most
}

func (r *reads) touchesChart(entry workspace.LogEntry) bool {
	return slices.ContainsFunc(entry.Files, func(file workspace.LogFile) bool { return r.chart.Has(file.Name) })
}

// addDeclaration records what declares an app. Finding the apps reads the whole repository, so of that only the
// names that it has missed are taken, such as an optional values file.
func (r *reads) addDeclaration(w *workspace.Workspace, survey *repository.Survey, app target.Target) {
	d := declarers{w: w.Recording(&r.declaration), apps: survey.Apps, seen: map[string]bool{}}
	var kustomizations []string
	for _, name := range survey.Reads.Names() {
		if !w.Exists(name) && name != config.FileName {
			d.w.Exists(name)
		} else if kustomize.IsFile(name) {
			kustomizations = append(kustomizations, name)
		}
	}
	d.roots = kustomize.Fetching(w, nil).Roots(kustomizations)
	d.add(app)
	if r.folders == nil {
		r.folders = map[string]bool{}
	}
	for _, name := range layerFiles(app) {
		r.folders[path.Dir(name)] = true
		w.Recording(&r.values).Exists(name) // also if the app fails before it reads them
	}
}

// declarers looks at the files that make an app, and at those of the apps that deploy these.
type declarers struct {
	w     *workspace.Workspace
	apps  []target.Target
	roots []kustomize.Root
	seen  map[string]bool
}

func (d declarers) add(app target.Target) {
	if d.seen[app.ID] {
		return
	}
	d.seen[app.ID] = true
	d.addOwn(app)
	file := app.Origin.Source
	var built []string
	for _, root := range d.roots {
		if slices.Contains(root.Files, file) {
			kustomize.Inputs(d.w, root.Dir)
			built = append(built, root.Files...)
		}
	}
	for _, parent := range d.apps {
		switch {
		case parent.IsRelease() && parent.Chart.Local && strings.HasPrefix(app.ID, parent.ID+"/"):
			d.w.List(parent.Chart.Reference)
			d.look(layerFiles(parent)...)
			d.add(parent)
		case parent.IsRelease() || parent.Tool != app.Tool || parent.Manifests.Path == "":
		case workspace.Contains(parent.Manifests.Path, file),
			slices.ContainsFunc(built, func(name string) bool { return path.Dir(name) == parent.Manifests.Path }):
			d.addAround(parent)
		}
	}
}

// addAround is add for an app that deploys a declaration as a plain object. Its other objects do not matter.
func (d declarers) addAround(parent target.Target) {
	manifests := *parent.Manifests
	manifests.Reads = nil
	parent.Manifests = &manifests
	d.add(parent)
}

func (d declarers) addOwn(app target.Target) {
	d.look(app.Origin.Source, app.Chart.Origin.Source)
	for name, lines := range app.Footprint() {
		if lines != nil { // or else it is a values file
			d.look(name)
		}
	}
	for _, layer := range app.Layers {
		if layer.Origin.Source != layer.File {
			d.look(layer.Origin.Source)
		}
	}
	d.lookAt(app.Parameters)
	if app.IsRelease() {
		return
	}
	d.lookAt(app.Manifests.Settings)
	for _, glob := range app.Manifests.Reads {
		matches, _ := doublestar.Glob(d.w.Recording(nil).FS(), glob, doublestar.WithNoFollow()) // a bad one matches nothing
		for _, name := range matches {
			if kustomize.Inputs(d.w, name) == nil {
				d.w.List(name)
			}
		}
	}
}

func (d declarers) lookAt(tree *values.Node) {
	if tree != nil {
		tree.Each(func(node *values.Node) { d.look(node.Origin.Source) })
	}
}

func (d declarers) look(names ...string) {
	for _, name := range names {
		if name != "" {
			d.w.Exists(name)
		}
	}
}
