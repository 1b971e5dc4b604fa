package helmcharts

import (
	"context"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// use is one app's build of a kustomization.
type use struct {
	app string
	target.Kustomization
	pins []target.Pin
}

func (u use) hasOptions() bool { return u.Options != nil && !u.Options.IsLeaf() }

func sameOptions(a, b use) bool {
	return a.hasOptions() == b.hasOptions() && (!a.hasOptions() || values.Equal(a.Options.Plain(), b.Options.Plain()))
}

// AsDeployed takes the targets of all providers, and builds each chart as the app that deploys its kustomization does.
// Where apps build one folder with different options, each gets releases of its own, which are called after it.
func AsDeployed(ctx context.Context, in *provider.Input, targets []target.Target) []target.Target {
	mayHaveCharts := func(t target.Target) bool { return t.Tool == tool && t.IsRelease() || len(t.Pins) > 0 }
	if !slices.ContainsFunc(targets, mayHaveCharts) {
		return targets
	}
	byDir := usesOf(targets)
	dirs := lists.Keys(byDir)
	deployed := make([][][]target.Target, len(dirs))
	// Package discover reports a cancelled context.
	_ = workers.Each(ctx, dirs, func(i int, dir string) { deployed[i] = releasesOf(ctx, in, dir, byDir[dir]) })
	for i, dir := range dirs {
		if next := workspace.Unpinned(dir); deployed[i] != nil && byDir[next] == nil {
			// No app deploys the charts of the work tree.
			targets = slices.DeleteFunc(targets, func(t target.Target) bool {
				return t.Tool == tool && t.Pins == nil && path.Dir(t.ID) == next
			})
		}
		for _, releases := range deployed[i] {
			targets = append(slices.DeleteFunc(targets, func(old target.Target) bool {
				return old.Tool == tool && slices.ContainsFunc(releases, func(t target.Target) bool { return t.ID == old.ID })
			}), releases...)
		}
	}
	return targets
}

// releasesOf returns the releases of each way in which a folder is built, or nil if it has no charts.
func releasesOf(ctx context.Context, in *provider.Input, dir string, uses []use) (all [][]target.Target) {
	f := finder{uses[0].Builder, in.Workspace}
	if root, _ := f.RootAt(dir); !slices.ContainsFunc(root.Files, f.mentionsCharts) {
		return nil
	}
	isPinned := workspace.Unpinned(dir) != dir
	if !isPinned && !slices.ContainsFunc(uses, func(u use) bool { return !sameOptions(u, uses[0]) }) {
		uses = []use{{app: dir, Kustomization: uses[0].Kustomization}}
	}
	for _, u := range uses {
		if !u.hasOptions() && !isPinned {
			u.app = dir
		}
		result, err := f.Build(ctx, u.Request) // the app reports what fails
		releases := f.releases(u, result, err == nil && len(result.Problems) == 0)
		for i := range releases {
			releases[i].Pins = u.pins
		}
		all = append(all, releases)
	}
	return all
}

func usesOf(targets []target.Target) map[string][]use {
	byDir := map[string][]use{}
	for _, t := range targets {
		if !t.IsRelease() {
			for _, k := range t.Manifests.Kustomizations {
				byDir[k.Request.Dir] = append(byDir[k.Request.Dir], use{t.ID, k, t.Pins})
			}
		}
	}
	return byDir
}
