// Package plain provides the releases that .valtrace.yaml lists, for teams that run helm upgrade themselves.
package plain

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

// Provider finds the releases whose declaration, chart or values file lies beneath the chosen paths.
func Provider() provider.Provider { return provider.Provider{Name: "helm", Find: find} }

func find(_ context.Context, in *provider.Input) ([]target.Target, diag.List) {
	c, err := config.Load(in.Workspace)
	if err != nil {
		return nil, diag.From(err)
	}
	var targets []target.Target
	for _, t := range c.Releases {
		if t.ID == "" && t.Namespace != "" {
			t.ID = t.Namespace + "/" + t.Name
		}
		usesFile := slices.ContainsFunc(t.Layers, func(l target.Layer) bool { return in.Covers(l.File) })
		if in.Covers(config.FileName) || usesFile || t.Chart.Local && in.Covers(t.Chart.Reference) {
			targets = append(targets, t)
		}
	}
	return targets, nil
}
