package argocd

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/plain"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// rootChart is a chart that makes Applications, and that nothing in the repository gives its values.
type rootChart struct {
	dir string
	// hasEnvironments says that it has values files which are named after some.
	hasEnvironments bool
	trials          []trial
}

// trial is a render with the values of one environment, or with the chart's own.
type trial struct {
	target   target.Target
	children []declaration
	problems diag.List
	err      error
}

// guessRoots takes each root chart as an app of apps. Those that no other one deploys go first, so that the rest get
// their real values where they can.
func (f *finder) guessRoots(ctx context.Context, all *outcome) {
	roots := f.rootCharts(ctx)
	isDeployed := func(root rootChart) bool {
		return slices.ContainsFunc(roots, func(other rootChart) bool { return other.dir != root.dir && f.names(other, root) })
	}
	for _, deployed := range []bool{false, true} {
		for _, root := range roots {
			// The values of a deployed chart come from its parent, unless files of its own stand in for them.
			isDue := isDeployed(root) == deployed && (!deployed || root.hasEnvironments)
			if isDue && f.isUnused(root.dir) && f.isSound(root) {
				f.descend(ctx, f.adoptRoot(ctx, root, all), all)
			}
		}
	}
}

func (f *finder) rootCharts(ctx context.Context) (roots []rootChart) {
	if f.in.Render == nil {
		return nil
	}
	charts := f.in.Charts()
	_ = workers.Each(ctx, charts, func(_ int, dir string) { f.isUnused(dir) }) // which reads them, and keeps the answers
	var trials []*trial
	for _, dir := range charts {
		testData := config.TestDataIn(dir + "/Chart.yaml")
		isNamed := func(from string) bool { return workspace.Contains(testData, from) }
		if !f.isUnused(dir) || testData != "" && !slices.ContainsFunc(f.in.From, isNamed) {
			continue
		}
		root := f.rootChart(dir)
		for i := range root.trials {
			trials = append(trials, &root.trials[i])
		}
		roots = append(roots, root)
	}
	// Package discover reports a cancelled context.
	_ = workers.Each(ctx, trials, func(_ int, t *trial) { t.children, t.problems, t.err = f.render(ctx, t.target) })
	return roots
}

func (f *finder) rootChart(dir string) rootChart {
	root := rootChart{dir: dir}
	for _, t := range f.in.GuessReleases(dir) {
		root.hasEnvironments = t.ID != ""
		t.ID, t.Tool, t.Namespace, t.Templated = cmp.Or(t.ID, t.Name), toolName, "argocd", true
		root.trials = append(root.trials, trial{target: t})
	}
	return root
}

// IsGuess reports whether an app is a root chart whose values are guessed. No line declares it.
func IsGuess(t target.Target) bool { return t.Tool == toolName && t.IsRelease() && t.Origin.Line == 0 }

// isSound reports whether the values that were tried are likely the real ones: most Applications come out whole.
func (f *finder) isSound(root rootChart) bool {
	if !root.hasEnvironments && f.in.Stat(path.Join(root.dir, "values.yaml")) == nil && f.takesValues(root.dir) {
		return false
	}
	whole, broken := 0, 0
	for _, t := range root.trials {
		for _, child := range t.children {
			if f.isWhole(child) {
				whole++
			} else {
				broken++
			}
		}
	}
	return whole > broken
}

var valuesMention = regexp.MustCompile(`\.Values\b`)

func (f *finder) takesValues(dir string) bool { return f.templatesMatch(dir, valuesMention) }

// isWhole spots the holes that a missing value leaves: no name, no repository, or a file's name that lacks a part.
func (f *finder) isWhole(d declaration) bool {
	for _, source := range sourcesOf(d) {
		if source.TextAt("repoURL") == "" {
			return false
		}
		isMissing := func(file *values.Node) bool {
			name := inRepository(source.TextAt("path"), file.Text)
			return !strings.ContainsAny(file.Text, "$*?[{:") && f.in.Stat(name) == nil
		}
		if f.isHere(source) && !isTrue(source.Find("helm", "ignoreMissingValueFiles")) &&
			slices.ContainsFunc(source.ItemsAt("helm", "valueFiles"), isMissing) {
			return false
		}
	}
	return d.object.TextAt("metadata", "name") != ""
}

func sourcesOf(d declaration) []*values.Node {
	if single := d.object.Find("spec", "source"); single != nil && d.object.ItemsAt("spec", "sources") == nil {
		return []*values.Node{single}
	}
	return d.object.ItemsAt("spec", "sources")
}

func (f *finder) isHere(source *values.Node) bool {
	return source.TextAt("path") != "" && f.in.IsHere(source.TextAt("repoURL"))
}

// foldersOf lists the folders of this repository that an Application deploys.
func (f *finder) foldersOf(d declaration) (dirs []string) {
	for _, source := range sourcesOf(d) {
		if f.isHere(source) {
			dirs = append(dirs, path.Clean(source.TextAt("path")))
		}
	}
	return dirs
}

// names reports whether one chart makes an Application of another.
func (f *finder) names(parent, child rootChart) bool {
	return slices.ContainsFunc(parent.trials, func(t trial) bool {
		return slices.ContainsFunc(t.children, func(d declaration) bool { return slices.Contains(f.foldersOf(d), child.dir) })
	})
}

// adoptRoot adds a root's own apps, and returns their Applications. One that manages itself is no guess.
func (f *finder) adoptRoot(ctx context.Context, root rootChart, all *outcome) (generation []declaration) {
	f.markRendered(root.dir)
	f.prepare(ctx)
	for _, trial := range root.trials {
		t, id := trial.target, ""
		if root.hasEnvironments {
			id = t.ID
		}
		children, isHanded := f.handOver(ctx, trial.children, id)
		generation, all.problems = append(generation, children...), append(all.problems, trial.problems...)
		if isHanded {
			continue
		}
		if trial.err != nil {
			f.leaveHiddenApps(t.ID, root.dir)
			all.problems.Add(notRendered(t))
		}
		const note = "No file says which values the chart %s gets, so they are guessed. helm valtrace init writes them down."
		t.HelmVersion, t.Notes = f.installation.helmVersion, []string{fmt.Sprintf(note, root.dir)}
		all.targets = append(all.targets, t)
		all.owners = append(all.owners, &declaration{root: &values.Node{Origin: t.Origin}})
		f.leave(target.Gap{
			App: root.dir, HidesApps: true, Paths: []string{"**"}, BesideReleases: true, BesideTool: plain.Provider().Name,
			Reason: "no known app reads it, and the values of the chart " + root.dir + " are only guessed",
		})
	}
	return generation
}
