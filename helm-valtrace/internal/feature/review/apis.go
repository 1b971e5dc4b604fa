package review

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/risk"
)

// judge does not blame a chart for an old API that it picks only under helm template. That offers templates every
// API version that ever was, and no kind, while a deployer offers what its cluster serves.
func (c *comparison) judge(change risk.Change) risk.Judgement {
	found := risk.Judge(change)
	isUnserved := func(f *diag.Finding) bool { return f.Rule == risk.APINotServed }
	if !slices.ContainsFunc(found.Risks, isUnserved) || c.To.Options.Cluster != nil || c.Fate.New.Tool == deploy.AnyTool {
		return found
	}
	in := c.To.inputs()
	in.options.Cluster = emptyCluster(append(risk.ServedAPIs(change.KubeVersion), in.options.APIVersions...))
	deployed, err := in.render(engine.FirstSeed, c.after)
	if err != nil {
		return found
	}
	apiVersions := map[manifest.ID]string{}
	for _, object := range deployed.all() {
		apiVersions[object.ID()] = object.Text("apiVersion")
	}
	change.Fallbacks = map[manifest.ID]bool{}
	for _, object := range c.after.all() {
		change.Fallbacks[object.ID()] = apiVersions[object.ID()] != object.Text("apiVersion")
	}
	return risk.Judge(change)
}

// emptyCluster serves some APIs, and holds no object.
type emptyCluster []string

func (c emptyCluster) APIVersions() []string { return c }

func (emptyCluster) Lookup(_, _, _, _ string) (map[string]any, error) { return map[string]any{}, nil }
