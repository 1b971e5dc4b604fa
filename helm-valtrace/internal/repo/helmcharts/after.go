package helmcharts

import (
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

// after is what kustomize asks of helm template. The rest of the build is a step.
func after(chart kustomize.Chart) target.After {
	after := target.After{
		SkipTests: chart.SkipTests, CRDs: target.CRDs{SkipInstall: true},
		Options: provider.Only(chart.Entry, "includeCRDs", "skipHooks", "skipTests"),
	}
	if chart.IncludeCRDs {
		after.CRDs = target.CRDs{Upgrade: target.CRDsOwned, ArePatched: true}
	}
	if chart.SkipHooks {
		after.Hooks = target.HooksSkipped
	}
	return after
}

// writes reports whether a part of a build can change a chart's objects. A namespace reaches them through Helm.
func writes(part *values.Node) bool {
	idle := []string{"apiVersion", "kind", "metadata", "resources", "bases", "components", "generators", "namespace"}
	isKustomization := kustomize.IsFile(part.Origin.Source)
	return !isKustomization || slices.ContainsFunc(part.Names(), func(name string) bool {
		return !slices.Contains(idle, name)
	})
}

// stepFiles lists all that a build may read, but for the values of its charts.
func (f finder) stepFiles(u use, releases []target.Target) []string {
	files := kustomize.Inputs(f.workspace, u.Request.Dir)
	for _, entry := range provider.TextsUnder(u.Options, "components", "path") {
		if name := path.Join(u.Request.Dir, entry); f.workspace.IsFile(name) {
			files = append(files, name)
		} else {
			files = append(files, kustomize.Inputs(f.workspace, name)...)
		}
	}
	return slices.DeleteFunc(files, func(name string) bool {
		return slices.ContainsFunc(releases, func(t target.Target) bool {
			return slices.ContainsFunc(t.Layers, func(layer target.Layer) bool { return layer.File == name })
		})
	})
}
