package change

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// changedIn returns the changed files that whatever a glob matches would read.
func (c *Change) changedIn(glob string) []string {
	return c.globs.Get(glob, func() []string { return c.findChangedIn(glob) })
}

func (c *Change) findChangedIn(glob string) (names []string) {
	if glob == "" || len(c.Files()) == 0 {
		return nil
	}
	if strings.Trim(glob, "*/") == "" {
		return c.changedConfiguration()
	}
	sides := []*workspace.Workspace{c.Before.Workspace, c.After.Workspace}
	isKustomization := provider.Literal(glob) == glob && kustomize.FileIn(c.After.Workspace, glob) != ""
	if isKustomization && len(c.changedInputs(c.After.Workspace, glob)) == 0 {
		sides = nil // the base would read the same
	}
	for _, w := range sides {
		matches, _ := doublestar.Glob(w.FS(), glob, doublestar.WithNoFollow()) // a bad glob matches nothing
		for _, match := range matches {
			names = append(names, c.changedBy(w, match)...)
		}
	}
	// What is not checked out is on neither side.
	for _, change := range c.Files() {
		if change.Unseen != "" && doublestar.MatchUnvalidated(path.Join(glob, "**"), change.Name) {
			names = append(names, change.Name)
		}
	}
	return names
}

func (c *Change) changedBy(w *workspace.Workspace, name string) []string {
	if kustomize.FileIn(w, name) != "" {
		return c.changedInputs(w, name)
	}
	reads, hasJsonnet := &workspace.ReadSet{}, false
	switch w = w.Recording(reads); {
	case w.IsFile(path.Join(name, "Chart.yaml")):
		chart := c.readChart(target.Chart{Reference: name, Local: true})
		return slices.DeleteFunc(slices.Clone(chart.changed), func(file string) bool {
			return isProse(file) && (isReadme(file) || slices.Contains(chart.aside, file))
		})
	case w.IsDir(name):
		hasJsonnet = listWithLinks(w, name)
	}
	changed := slices.DeleteFunc(c.changedAmong(reads), isProse)
	if hasJsonnet {
		isLibrary := func(file string) bool { return path.Ext(file) == ".libsonnet" }
		changed = append(lists.Filter(c.changedConfiguration(), isLibrary), changed...)
	}
	return changed
}

// inputStep is what one input of a kustomization names, and the changed files that were looked at to find that.
type inputStep struct {
	next    []kustomize.Input
	changed []string
}

type sideInput struct {
	side *workspace.Workspace
	kustomize.Input
}

func (c *Change) changedInputs(w *workspace.Workspace, dir string) (changed []string) {
	kustomize.WalkInputs(dir, func(input kustomize.Input) []kustomize.Input {
		step := c.inputs.Get(sideInput{w, input}, func() inputStep {
			reads := &workspace.ReadSet{}
			next := input.Next(w.Recording(reads))
			return inputStep{next, c.changedAmong(reads)}
		})
		changed = append(changed, step.changed...)
		return step.next
	})
	return slices.Compact(slices.Sorted(slices.Values(changed)))
}

// listWithLinks looks at a folder and at where its links lead. Jsonnet in it may import a library from anywhere.
func listWithLinks(w *workspace.Workspace, dir string) (hasJsonnet bool) {
	entries, _ := w.ReadDir(dir) // a folder that cannot be read deploys nothing
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 && w.IsDir(name) {
			w.List(name)
		}
		hasJsonnet = hasJsonnet || path.Ext(name) == ".jsonnet"
	}
	return hasJsonnet
}

// changedConfiguration is for a gap that may read anything.
func (c *Change) changedConfiguration() (names []string) {
	for _, change := range c.Files() {
		if c.mayFeedAnything(change.Name) {
			names = append(names, change.Name)
		}
	}
	return names
}

// mayFeedAnything leaves out hidden files, which hold the settings of other tools.
func (c *Change) mayFeedAnything(name string) bool {
	isExcluded := c.repository != nil && c.repository.Config.Exclude.Covers(name)
	return !isExcluded && isConfiguration(name) && strings.Contains(name, "/") && !strings.Contains("/"+name, "/.")
}

func isProse(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") || isReadme(name)
}

func isReadme(name string) bool { return strings.HasPrefix(path.Base(name), "README") }
