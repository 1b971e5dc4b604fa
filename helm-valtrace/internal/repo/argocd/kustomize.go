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
}

// build runs kustomize on a folder, if any of its resources is an Application. options is a source's kustomize field.
func (f *finder) build(ctx context.Context, dir string, options *values.Node) build {
	f.built.Store(dir, true)
	if overlay := overlayOf(options); overlay != nil {
		return f.runKustomize(ctx, dir, overlay)
	}
	return f.plainBuild(ctx, dir)
}

// buildDeployed is build for a folder that an Application deploys, whose remote bases may hold more Applications.
func (f *finder) buildDeployed(ctx context.Context, dir string, options *values.Node) build {
	roots := f.kustomize.Roots([]string{f.kustomize.FileIn(dir)})
	if b := f.build(ctx, dir, options); b.inputs != nil || len(roots) == 0 || !f.kustomize.NamesRemote(roots[0].Files) {
		return b
	}
	if overlay := overlayOf(options); overlay != nil {
		return f.buildRoot(ctx, roots[0], overlay)
	}
	return f.builds.Get(roots[0].Files[0], func() build { return f.buildRoot(ctx, roots[0], nil) })
}

func (f *finder) plainBuild(ctx context.Context, dir string) build {
	return f.builds.Get(dir, func() build { return f.runKustomize(ctx, dir, nil) })
}

// overlayOf returns those options of a source that can change an Application's values or name, or nil.
func overlayOf(options *values.Node) *values.Node {
	var overlay *values.Node
	for _, name := range []string{"patches", "components", "namespace", "namePrefix", "nameSuffix"} {
		if field := options.Find(name); field != nil && field.Kind != values.Null {
			overlay = overlay.With(values.Path{name}, field)
		}
	}
	return overlay
}

func (f *finder) runKustomize(ctx context.Context, dir string, overlay *values.Node) build {
	roots := f.kustomize.Roots([]string{f.kustomize.FileIn(dir)})
	if len(roots) == 0 {
		return build{}
	}
	if objects, problems := f.in.DocumentsIn(ctx, roots[0].Files, kinds...); len(objects)+len(problems) == 0 {
		return build{}
	}
	return f.buildRoot(ctx, roots[0], overlay)
}

func (f *finder) buildRoot(ctx context.Context, root kustomize.Root, overlay *values.Node) build {
	// Whether Argo CD lifts the load restrictions is a setting of its installation.
	result, err := f.kustomize.Build(ctx, kustomize.Request{
		Dir: root.Dir, Origin: diag.InFile(root.Files[0]), Overlay: overlay, Unrestricted: true, Kinds: kinds,
	})
	b := build{problems: result.Problems, inputs: slices.Clone(root.Files)}
	b.problems.Add(err)
	for _, name := range root.Files {
		b.inputs = append(b.inputs, f.patchFiles(name)...)
	}
	for _, object := range result.Objects {
		b.objects = append(b.objects, object.Node)
	}
	return b
}

// patchFiles lists the patches that a file names, if it is a kustomization.
func (f *finder) patchFiles(name string) (names []string) {
	if !kustomize.IsFile(name) {
		return nil
	}
	file, err := f.in.Workspace.Read(name)
	if err != nil {
		return nil
	}
	root, _ := provider.ReadYAML(file.Span()) // the build has reported it
	for _, item := range slices.Concat(root.ItemsAt("patches"), root.ItemsAt("patchesStrategicMerge")) {
		names = append(names, path.Join(path.Dir(name), item.Text+item.TextAt("path")))
	}
	return names
}

// declarations puts the folder before the IDs of what comes from a base, because other folders build that too.
func (b build) declarations(dir, prefix string) []declaration {
	all := declare(b.objects, prefix)
	for i, object := range b.objects {
		if !workspace.Contains(dir, object.Origin.Source) {
			all[i].prefix += dir + "/"
		}
	}
	return all
}
