package provider

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// PartNotBuilt is the reason of a gap that may bear on what a build has left out.
const PartNotBuilt = "its kustomization has a part that is not built"

// IncompleteGaps returns what stands for the objects that a build has left out, such as those of a remote base.
// Any edit of a kustomization, or of a file that is no resource, may reach them.
func IncompleteGaps(in *Input, app, dir string, result kustomize.Result, err error) (gaps []target.Gap) {
	const mayReach = "a patch or a replacement changes, and may reach a part that is not built"
	if err != nil || len(result.Problems) > 0 {
		return []target.Gap{{App: app, Reason: "its kustomization does not build", Paths: []string{Literal(dir)}}}
	}
	if len(result.Skipped) > 0 {
		const skipped = "its kustomization has a replacement whose source is not built"
		gaps = append(gaps, target.Gap{App: app, Reason: skipped, Paths: []string{Literal(dir)}})
	}
	if result.LacksTransformer {
		const editsAll = "a plugin or a remote component edits its objects"
		gaps = append(gaps, target.Gap{App: app, Reason: editsAll, Paths: []string{Literal(dir)}})
	}
	if len(result.Notes)+len(result.Remote) == 0 {
		return gaps
	}
	for _, left := range result.Remote {
		if !left.FollowsOther {
			gaps = append(gaps, target.Gap{
				App: app, Reason: "a remote base, " + left.Address + ", is not fetched: " + left.Reason,
				Declared: values.FromPlain(left.Address, left.Origin),
			})
		}
	}
	// These may reach an object that is left out, although their own files are read.
	patches := lists.Map(result.Patches, func(patch kustomize.Patch) *values.Node { return patch.Document })
	written := &values.Node{Kind: values.List, Items: slices.Concat(result.Copied, patches)}
	gaps = append(gaps, target.Gap{App: app, Reason: mayReach, Declared: written, OnlyEdits: true})
	rest := target.Gap{App: app, Reason: PartNotBuilt, BesideReleases: true}
	for _, name := range kustomize.Inputs(in.Workspace, dir) {
		if !kustomize.IsFile(name) {
			if !slices.Contains(result.Files, name) {
				rest.Paths = append(rest.Paths, Literal(name))
			}
		} else if file, err := in.Workspace.Read(name); err == nil {
			root, _ := ReadYAML(file.Span()) // it has been built
			root = Without(root, "helmCharts", "helmGlobals", "helmChartInflationGenerator")
			gaps = append(gaps, target.Gap{App: app, Reason: PartNotBuilt, Declared: root, OnlyEdits: true})
		}
	}
	return append(gaps, rest)
}
