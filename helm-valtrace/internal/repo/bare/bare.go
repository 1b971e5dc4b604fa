// Package bare makes an app of each kustomization that the user names, and that no other app builds.
package bare

import (
	"context"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
)

// Provider finds those kustomizations.
func Provider() provider.Provider { return provider.Provider{Name: "kustomize", Complete: complete} }

func complete(_ context.Context, in *provider.Input, apps []target.Target) []target.Target {
	for _, root := range named(in) {
		buildsIt := func(t target.Target) bool { return slices.Contains(in.KustomizedBy(t), root.Dir) }
		if root.IsComponent || slices.ContainsFunc(apps, buildsIt) {
			continue
		}
		for _, other := range apps {
			for i := range other.DeclaredBy {
				if slices.Contains(root.Files, other.Origin.Source) {
					other.DeclaredBy[i].Within = root.Dir
				}
			}
		}
		in.Close(func(gap target.Gap) bool {
			return gap.Parts != nil && slices.Equal(gap.Paths, []string{provider.Literal(root.Dir)}) ||
				gap.IsObject() && slices.Contains(root.Files, gap.Declared.Origin.Source)
		})
		apps = append(apps, appOf(in, root))
	}
	return apps
}

// named returns each kustomization whose folder or file is one of From, or of the settings' paths beneath it.
func named(in *provider.Input) (roots []kustomize.Root) {
	builder := in.Kustomize()
	for _, name := range lists.Unique(slices.Concat(in.From, lists.Filter(in.Named, in.Covers))) {
		if in.Workspace.IsDir(name) {
			name = builder.FileIn(name)
		}
		roots = append(roots, builder.Roots([]string{name})...)
	}
	// An overlay that is named beside its base comes first, so that the base is no app.
	slices.SortStableFunc(roots, func(a, b kustomize.Root) int { return len(b.Files) - len(a.Files) })
	return roots
}

func appOf(in *provider.Input, root kustomize.Root) target.Target {
	request := root.Request()
	m := &target.Manifests{Source: target.FromKustomization, Path: root.Dir, Reads: []string{provider.Literal(root.Dir)}}
	in.Bind(m, func(ctx context.Context, in *provider.Input) target.Built {
		result, err := in.Kustomize().Build(ctx, request)
		return in.BuiltBy(root.Dir, root.Dir, result, err)
	})
	return target.Target{ID: root.Dir, Name: path.Base(root.Dir), Origin: request.Origin, Manifests: m}
}
