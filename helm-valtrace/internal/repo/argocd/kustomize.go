package argocd

import (
	"context"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// build is the Applications of one kustomization.
type build struct {
	objects  []*values.Node
	problems diag.List
	// inputs names the files that went into it.
	inputs []string
	// whole is all that kustomize gave, if it ran, did not fail and has left no chart to render.
	whole *kustomize.Result
}

// build runs kustomize on a folder, if any of its resources is an Application. options is a source's
// kustomize field.
func (f *finder) build(ctx context.Context, dir string, options *values.Node) build {
	f.built.Store(dir, true)
	if hasFields(options) {
		return f.runKustomize(ctx, dir, options)
	}
	return f.plainBuild(ctx, dir)
}

// buildDeployed is build for a folder that an Application deploys, whose remote bases may hold more Applications.
func (f *finder) buildDeployed(ctx context.Context, dir string, options *values.Node) build {
	b := f.build(ctx, dir, options)
	root, isRoot := f.kustomize.RootAt(dir)
	switch {
	case b.inputs != nil || !isRoot || !f.kustomize.NamesRemote(root.Files):
		return b
	case hasFields(options):
		return f.buildRemote(ctx, root, options)
	}
	return f.builds.Get(root.Files[0], func() build { return f.buildRemote(ctx, root, nil) })
}

// buildRemote runs kustomize only if a base has been fetched, since the local files hold no Application.
func (f *finder) buildRemote(ctx context.Context, root kustomize.Root, options *values.Node) build {
	if trace, err := f.kustomize.Trace(ctx, f.request(root, options)); err == nil && trace.AddsNothing() {
		return build{}
	}
	return f.buildRoot(ctx, root, options)
}

// request leaves what the installation's load restrictions forbid to the app's own build.
func (f *finder) request(root kustomize.Root, options *values.Node) kustomize.Request {
	request := root.Request()
	request.Edit = edit(f.in.Workspace, root.Dir, options)
	return request
}

func (f *finder) plainBuild(ctx context.Context, dir string) build {
	return f.builds.Get(dir, func() build { return f.runKustomize(ctx, dir, nil) })
}

// canRename reports whether a source has options that can change an Application's values or name.
func canRename(options *values.Node) bool {
	renaming := []string{"patches", "components", "namespace", "namePrefix", "nameSuffix"}
	return !isZero(options) && !isZero(provider.Only(options, renaming...))
}

func (f *finder) runKustomize(ctx context.Context, dir string, options *values.Node) build {
	root, isRoot := f.kustomize.RootAt(dir)
	if !isRoot {
		return build{}
	}
	for _, component := range options.ItemsAt("components") {
		below, _ := f.kustomize.RootAt(path.Join(dir, component.Text))
		root.Files = append(root.Files, below.Files...)
	}
	if objects, problems := f.in.DocumentsIn(ctx, root.Files, kinds...); len(objects)+len(problems) == 0 {
		return build{}
	}
	return f.buildRoot(ctx, root, options)
}

func (f *finder) buildRoot(ctx context.Context, root kustomize.Root, options *values.Node) build {
	result, err := f.kustomize.Build(ctx, f.request(root, options))
	b := build{problems: result.Problems, inputs: root.Files}
	b.problems.Add(err)
	for _, object := range result.Objects {
		if slices.Contains(kinds, provider.KindOf(object.Node)) {
			b.objects = append(b.objects, object.Node)
		}
	}
	if err == nil && len(result.Charts) == 0 {
		b.whole = &result
	}
	return b
}

// declarations puts the folder before the IDs of what comes from a base, because other folders build that too.
func (b build) declarations(dir, prefix string) []declaration {
	all := declare(b.objects, prefix)
	for i, object := range b.objects {
		if !workspace.Contains(dir, object.Origin.Source) {
			all[i].prefix += workspace.Unpinned(dir) + "/"
		}
	}
	return all
}
