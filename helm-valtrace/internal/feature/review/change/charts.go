package change

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/workspace"
)

// chartReads is what loading a chart and its dependencies reads.
type chartReads struct {
	// changed are the changed files among that.
	changed []string
	isSame  bool
	// aside are those of them that reach no render unless a release names them.
	aside []string
	// onlyData says that all of them are plain data, and that an upgrade reads the same of that as an install.
	onlyData bool
}

// chartFiles gathers the files of a chart and its dependencies.
type chartFiles struct {
	// rendered holds those that Helm or a template reads in any case.
	rendered map[string]bool
	// readsFiles says that a template or a value may read any other.
	readsFiles bool
	// data says of each file whether it is plain data, which only a template can read.
	data map[string]bool
	// asksForRevision says that a template may tell an upgrade from an install.
	asksForRevision bool
}

var environmentValues = regexp.MustCompile(`^values.+\.ya?ml$`)

// isAside spots prose, and the values of an environment.
func isAside(name string) bool {
	return isProse(name) || environmentValues.MatchString(path.Base(name))
}

func (f *chartFiles) add(w *workspace.Workspace, dir string, files []*engine.File) {
	for _, file := range files {
		isOwn := !strings.Contains(file.Name, "/") && isAside(file.Name)
		f.readsFiles = f.readsFiles || (!isOwn || !isProse(file.Name)) && bytes.Contains(file.Data, []byte(".Files"))
		name, _ := w.Resolve(path.Join(dir, file.Name)) // it has been read
		f.rendered[name] = f.rendered[name] || !isOwn
		has := func(word string) bool { return bytes.Contains(file.Data, []byte(word)) }
		top, _, isInFolder := strings.Cut(file.Name, "/")
		isData := isInFolder && !slices.Contains([]string{"templates", "charts", "crds"}, top) && !has("{{")
		wasData, isKnown := f.data[name]
		f.data[name] = isData && (wasData || !isKnown)
		f.asksForRevision = f.asksForRevision || has("IsUpgrade") || has("IsInstall") || has(".Revision")
	}
}

func identity(chart target.Chart) string {
	names := []string{chart.Reference, chart.RepoURL, chart.Version, chart.Unreachable}
	return fmt.Sprintf("%q %v %q %v", names, chart.Local, chart.LeftOut, chart.Tags)
}

// readChart parses no template and no values, so a chart that the change does not reach costs little.
func (c *Change) readChart(chart target.Chart) chartReads {
	return c.charts.Get(identity(chart), func() chartReads {
		if c.sides == nil {
			return chartReads{isSame: true}
		}
		reads, files := &workspace.ReadSet{}, &chartFiles{rendered: map[string]bool{}, data: map[string]bool{}}
		c.visitChart(c.After.Workspace.Recording(reads), chart, files, nil)
		if len(c.changedAmong(reads)) == 0 {
			return chartReads{isSame: true}
		}
		c.visitChart(c.Before.Workspace.Recording(reads), chart, files, nil)
		found := chartReads{
			changed: c.changedAmong(reads), isSame: reads.Digest(c.Before.Workspace) == reads.Digest(c.After.Workspace),
		}
		isLogic := func(name string) bool { return !files.data[name] }
		found.onlyData = chart.Local && !files.asksForRevision && !slices.ContainsFunc(found.changed, isLogic)
		if chart.Local && !files.readsFiles {
			isRendered := func(name string) bool { return !isAside(name) || files.rendered[name] }
			found.aside = slices.DeleteFunc(slices.Clone(found.changed), isRendered)
		}
		return found
	})
}

// readChartOf is readChart without the files that lie aside. weighPair finds those that the release's layers name.
func (c *Change) readChartOf(t *target.Target) chartReads {
	found := c.readChart(t.Chart)
	isInChart := func(l target.Layer) bool { return l.ChartFile != "" }
	if slices.ContainsFunc(slices.Concat(t.Chart.Defaults, t.Layers), isInChart) {
		return found
	}
	found.changed = slices.DeleteFunc(slices.Clone(found.changed), func(name string) bool {
		return slices.Contains(found.aside, name)
	})
	found.isSame = found.isSame || len(found.changed) == 0
	return found
}

func (c *Change) changedAmong(reads *workspace.ReadSet) (names []string) {
	for _, change := range c.Files() {
		if reads.Has(change.Name) {
			names = append(names, change.Name)
		}
	}
	return names
}

// visitChart leaves each error to whoever loads the chart. above holds the charts on the way.
func (c *Change) visitChart(w *workspace.Workspace, chart target.Chart, files *chartFiles, above []string) {
	name := chart.Reference
	switch {
	case slices.Contains(above, name):
	case !chart.Local:
		for _, copied := range c.copiesOf(name) {
			c.visitChart(w, target.Chart{Reference: copied, Local: true}, files, above)
		}
	case !w.IsDir(name):
		_, _ = w.Bytes(name)
	default:
		read, _ := engine.ReadFolder(w, name)
		files.add(w, name, read)
		for _, d := range dependenciesOf(w, name) {
			source, isLocal := sourceOf(name, d)
			c.visitChart(w, target.Chart{Reference: source, Local: isLocal}, files, append(slices.Clip(above), name))
		}
	}
}

// copiesOf lists the changed folders and archives that may stand for a remote chart.
func (c *Change) copiesOf(reference string) (copies []string) {
	name, _, _ := strings.Cut(strings.ReplaceAll(path.Base(reference), "@", ":"), ":")
	for _, dir := range c.Before.ChartDirs {
		for _, change := range c.Files() {
			below, isInside := strings.CutPrefix(change.Name, strings.TrimPrefix(dir+"/", "./"))
			copied, _, _ := strings.Cut(below, "/")
			if isInside && (copied == name || session.IsArchiveOf(name, copied)) {
				copies = append(copies, path.Join(dir, copied))
			}
		}
	}
	return slices.Compact(copies)
}

// sourceOf returns the folder of a dependency in the repository, or else its name.
func sourceOf(chart string, d dependency) (name string, isLocal bool) {
	if folder, isLocal := strings.CutPrefix(d.Repository, "file://"); isLocal {
		return path.Join(chart, folder), true
	}
	return d.Name, false
}

// dependency has the locked version, if there is one.
type dependency = engine.Dependency

// dependenciesOf returns none for a chart that cannot be read, which whoever loads it reports.
func dependenciesOf(w *workspace.Workspace, chart string) []dependency {
	declared := engine.DependenciesIn(w, chart, "Chart.yaml", "requirements.yaml")
	if len(declared) == 0 {
		return nil
	}
	for _, locked := range engine.DependenciesIn(w, chart, "Chart.lock", "requirements.lock") {
		for i, d := range declared {
			if d.Name == locked.Name && chartutil.IsCompatibleRange(d.Version, locked.Version) {
				declared[i].Version = locked.Version
			}
		}
	}
	return declared
}
