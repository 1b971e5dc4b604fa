// Package flux finds the apps of a repository. It follows each cluster's Kustomizations and ResourceSets as their
// controllers do, and layers each release's values as helm-controller does.
package flux

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/flux/resourceset"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

const (
	ruleMissingFile  = "missing-values-file"
	ruleMissingFrom  = "missing-values-from"
	ruleRenamedFrom  = "renamed-values-from"
	ruleTargetPath   = "target-path-loses"
	ruleUndefined    = "undefined-variable"
	ruleChangedType  = "substitution-type"
	ruleUnusedPatch  = "unmatched-patch"
	ruleNotFollowed  = "not-followed"
	ruleCannotDeploy = "flux"
)

// Provider finds the apps of Flux.
func Provider() provider.Provider {
	return provider.Provider{Name: "flux", Find: find, Rules: []diag.Rule{
		{Name: ruleMissingFile, Finds: "A values file that a release names and that does not exist"},
		provider.FileInChartRule(),
		{Name: ruleMissingFrom, Finds: "A valuesFrom whose key is missing, or whose object is in another namespace"},
		{Name: ruleRenamedFrom, Finds: "A ConfigMap or Secret whose hash or prefix does not reach valuesFrom"},
		{Name: ruleTargetPath, Finds: "A targetPath that loses to another layer"},
		{Name: ruleUndefined, Finds: "A variable that no Flux Kustomization defines"},
		{Name: ruleChangedType, Finds: "A substitution that changes a value's type"},
		{Name: ruleUnusedPatch, Finds: "A patch that matches no HelmRelease, or no object of its release"},
		{Name: ruleNotFollowed, Finds: "A part of the repository whose releases are not listed"},
		provider.MissingReferenceRule(),
		{Name: ruleCycle, Finds: "Kustomizations or HelmReleases that depend on each other"},
		{Name: ruleRemovedAPI, Finds: "An API version that the repository's Flux no longer serves"},
	}}
}

const (
	kindKustomization = "Kustomization"
	kindRelease       = "HelmRelease"
	kindConfigMap     = "ConfigMap"
	kindSecret        = "Secret"
	kindDeployment    = "Deployment"
	kindInstance      = "FluxInstance"
	kindSet           = "ResourceSet"
	kindProvider      = "ResourceSetInputProvider"
	kindArtifacts     = "ArtifactGenerator"
	kindGit           = "GitRepository"
	kindOCI           = "OCIRepository"
	kindHelm          = "HelmRepository"
	kindChart         = "HelmChart"
	kindBucket        = "Bucket"
)

// startKinds are the kinds from which a cluster's tree starts.
func startKinds() []provider.Kind {
	return []provider.Kind{
		{Group: "kustomize.toolkit.fluxcd.io", Name: kindKustomization},
		{Group: resourceset.Group, Name: kindInstance},
	}
}

func releaseKind() provider.Kind {
	return provider.Kind{Group: "helm.toolkit.fluxcd.io", Name: kindRelease}
}

func setKind() provider.Kind { return provider.Kind{Group: resourceset.Group, Name: kindSet} }

// allKinds are the kinds that bear on a release.
func allKinds() []provider.Kind {
	kinds := append(startKinds(), releaseKind(), setKind(),
		provider.Kind{Group: resourceset.Group, Name: kindProvider},
		provider.Kind{Name: kindConfigMap},
		provider.Kind{Name: kindSecret},
		provider.Kind{Group: "apps", Name: kindDeployment},
		provider.Kind{Group: "source.extensions.fluxcd.io", Name: kindArtifacts},
	)
	for _, name := range []string{kindGit, kindOCI, kindHelm, kindChart, kindBucket} {
		kinds = append(kinds, provider.Kind{Group: "source.toolkit.fluxcd.io", Name: name})
	}
	return kinds
}

// repository is what all clusters share.
type repository struct {
	*provider.Input
	builder *kustomize.Builder
	// copies holds an artifact for each ignore of a source.
	copies workers.Memo[string, *artifact]
}

func find(ctx context.Context, in *provider.Input) (targets []target.Target, problems diag.List) {
	r := &repository{Input: in, builder: in.Kustomize()}
	parts, problems := r.parts(ctx)
	entries := clusterEntries(parts)
	if len(entries) == 0 {
		entries = r.releaseEntries(ctx, parts)
	}
	nameEntries(entries)
	clusters := make([]*cluster, len(entries))
	if err := workers.Each(ctx, entries, func(i int, e *entry) { clusters[i] = r.load(ctx, e) }); err != nil {
		return nil, diag.From(err)
	}
	clusters = withoutNested(clusters)

	matched, reached := map[diag.Origin]bool{}, map[string]bool{}
	for _, c := range clusters {
		for _, b := range c.builds {
			b.notePatches(matched)
			for _, name := range b.result.Files {
				reached[name], reached[workspace.Unpinned(name)] = true, true
			}
		}
	}
	for _, c := range clusters {
		found, others := c.targets(ctx, matched)
		targets, problems = append(targets, found...), append(problems, others...)
	}
	r.leaveUnreachedSets(ctx, reached)
	if len(clusters) == 0 {
		return nil, problems
	}
	// A file that a build has read is reported with that build.
	problems = slices.DeleteFunc(problems, func(f *diag.Finding) bool {
		return reached[f.Origin.Source] && slices.ContainsFunc(targets, func(t target.Target) bool {
			return slices.ContainsFunc(diag.From(t.Err), func(own *diag.Finding) bool { return own.Origin == f.Origin })
		})
	})
	return targets, append(problems, r.unreached(ctx, parts, reached)...)
}

// withoutNested drops a cluster that has turned out to be a part of another's tree.
func withoutNested(clusters []*cluster) []*cluster {
	for i := len(clusters) - 1; i >= 0; i-- {
		inner := clusters[i]
		isOuter := func(other *cluster) bool { return other != inner && other.reaches(inner.entry) }
		if slices.ContainsFunc(clusters, isOuter) {
			clusters = slices.Delete(clusters, i, i+1)
		}
	}
	return clusters
}

// unreached names the releases that lie in the repository, and that no cluster deploys.
func (r *repository) unreached(ctx context.Context, parts []*part, reached map[string]bool) diag.List {
	files := lists.FlatMap(parts, func(p *part) []string { return p.files })
	files = lists.Filter(files, func(name string) bool { return !reached[name] && r.Covers(name) })
	releases, _ := r.DocumentsIn(ctx, files, releaseKind()) // a broken file that nothing reads harms nobody
	return lists.Map(lists.Filter(releases, isWholeRelease), func(release *values.Node) *diag.Finding {
		return notFollowed(release.Origin, "no Kustomization leads to this HelmRelease").
			Fix("name its file with --from to trace it alone")
	})
}

func notFollowed(origin diag.Origin, format string, args ...any) *diag.Finding {
	return diag.Infof(origin, format, args...).Under(ruleNotFollowed, "")
}
