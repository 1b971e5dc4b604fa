package change

import (
	"fmt"
	"path"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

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
}

func identity(chart target.Chart) string {
	names := []string{chart.Reference, chart.RepoURL, chart.Version, chart.Unreachable}
	return fmt.Sprintf("%q %v %q", names, chart.Local, chart.LeftOut)
}

// readChart parses no template and no values, so a chart that the change does not reach costs little.
func (c *Change) readChart(chart target.Chart) chartReads {
	return c.charts.Get(identity(chart), func() chartReads {
		if c.sides == nil {
			return chartReads{isSame: true}
		}
		reads := &workspace.ReadSet{}
		c.visitChart(c.After.Workspace.Recording(reads), chart, nil)
		changed := c.changedAmong(reads)
		if len(changed) == 0 {
			return chartReads{isSame: true}
		}
		c.visitChart(c.Before.Workspace.Recording(reads), chart, nil)
		return chartReads{c.changedAmong(reads), reads.Digest(c.Before.Workspace) == reads.Digest(c.After.Workspace)}
	})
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
func (c *Change) visitChart(w *workspace.Workspace, chart target.Chart, above []string) {
	name := chart.Reference
	switch {
	case slices.Contains(above, name):
	case !chart.Local:
		for _, copied := range c.copiesOf(name) {
			c.visitChart(w, target.Chart{Reference: copied, Local: true}, above)
		}
	case !w.IsDir(name):
		_, _ = w.Bytes(name)
	default:
		_, _ = engine.ReadFolder(w, name)
		for _, d := range dependenciesOf(w, name) {
			source, isLocal := sourceOf(name, d)
			c.visitChart(w, target.Chart{Reference: source, Local: isLocal}, append(slices.Clip(above), name))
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
	read := func(names ...string) (all []dependency) {
		for _, name := range names {
			var content struct{ Dependencies []dependency }
			if file, err := w.Read(path.Join(chart, name)); err == nil && yaml.Unmarshal(file.Data, &content) == nil {
				all = append(all, content.Dependencies...)
			}
		}
		return all
	}
	declared := read("Chart.yaml", "requirements.yaml")
	if len(declared) == 0 {
		return nil
	}
	for _, locked := range read("Chart.lock", "requirements.lock") {
		for i, d := range declared {
			if d.Name == locked.Name && chartutil.IsCompatibleRange(d.Version, locked.Version) {
				declared[i].Version = locked.Version
			}
		}
	}
	return declared
}
