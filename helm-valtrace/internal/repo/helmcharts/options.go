package helmcharts

import (
	"context"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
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
	for _, dir := range lists.Keys(byDir) {
		uses := byDir[dir]
		f := finder{uses[0].Builder, in.Workspace}
		roots := f.Roots([]string{f.FileIn(dir)})
		if len(roots) == 0 || !slices.ContainsFunc(roots[0].Files, f.mentionsCharts) {
			continue
		}
		next := workspace.Unpinned(dir)
		isPinned := next != dir
		if isPinned && byDir[next] == nil { // no app deploys the charts of the work tree
			targets = slices.DeleteFunc(targets, func(t target.Target) bool {
				return t.Tool == tool && t.Pins == nil && path.Dir(t.ID) == next
			})
		}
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
			targets = append(slices.DeleteFunc(targets, func(old target.Target) bool {
				return old.Tool == tool && slices.ContainsFunc(releases, func(t target.Target) bool { return t.ID == old.ID })
			}), releases...)
		}
	}
	return targets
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
