package helmfile

import (
	"context"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// isFolderOfManifests reports whether the release's chart is a folder of which helmfile makes a chart.
func (r *release) isFolderOfManifests() bool {
	chart := r.target.Chart
	isFolder := chart.Local && r.Workspace.IsDir(chart.Reference)
	return isFolder && !r.Workspace.Exists(path.Join(chart.Reference, "Chart.yaml"))
}

// becomeManifests turns a release whose layers and patches are known into an app without a chart.
func (r *release) becomeManifests() {
	t := &r.target
	dir, steps := t.Chart.Reference, t.After.Steps
	m := &target.Manifests{
		Source: target.FromDirectory, Path: dir, Reads: []string{provider.Literal(dir)},
		Settings: &values.Node{Kind: values.List},
	}
	read := r.readFolder
	if r.builder.FileIn(dir) != "" {
		m.Source, read = target.FromKustomization, r.buildFolder
		r.leaveOptions()
	}
	for _, step := range steps {
		m.Settings.Items = append(m.Settings.Items, step.Options)
		m.Reads = append(m.Reads, lists.Map(step.Files, provider.Literal)...)
	}
	m.Build = func(ctx context.Context) target.Built {
		built := read(ctx, dir)
		for _, step := range steps {
			built = r.through(ctx, step.Request, built)
		}
		return built
	}
	t.Manifests, t.Chart, t.Layers, t.After = m, target.Chart{}, nil, target.After{}
}

// namespace is the release's, at its line. It is nil if there is none.
func (r *release) namespace() *values.Node {
	if r.target.Namespace == "" {
		return nil
	}
	at := r.target.Origin
	if written := r.written[0].Find("namespace"); written != nil {
		at = written.Origin
	}
	return values.FromPlain(r.target.Namespace, at)
}

// readFolder takes the YAML files at any depth, and gives the release's namespace to each object that has none.
func (r *release) readFolder(_ context.Context, dir string) (built target.Built) {
	names, err := r.Workspace.Walk(dir, func(string) bool { return false })
	if err != nil {
		return target.Built{Err: err}
	}
	built.Objects, built.Err = r.ObjectsIn(slices.DeleteFunc(names, func(name string) bool {
		return path.Ext(name) != ".yaml" && path.Ext(name) != ".yml"
	}))
	for i, object := range built.Objects {
		if metadata := object.Find("metadata"); metadata != nil && metadata.Find("namespace") == nil {
			built.Objects[i].Node = object.WithField("metadata", metadata.WithField("namespace", r.namespace()))
		}
	}
	built.Gaps = append(provider.EncryptedGaps(r.target.ID, built.Objects), target.Gap{
		App: r.target.ID, Reason: "only helmfile can render the .gotmpl files of a folder of manifests",
		Paths: []string{path.Join(provider.Literal(dir), "**/*.gotmpl")},
	})
	return built
}

// buildFolder builds a kustomization, around which helmfile puts one with the release's namespace.
func (r *release) buildFolder(ctx context.Context, dir string) target.Built {
	request := kustomize.Request{Dir: dir, Origin: r.target.Origin, Unrestricted: true}
	result, err := r.builder.Build(ctx, request)
	built := r.BuiltBy(r.target.ID, dir, result, err)
	if len(result.Charts) > 0 {
		const reason = "the helmCharts of a kustomization that helmfile deploys are rendered without its settings"
		built.Gaps = append(built.Gaps, target.Gap{App: r.target.ID, Reason: reason, Declared: r.spec, OnlyEdits: true})
	}
	if namespace := r.namespace(); namespace != nil {
		request.Overlay = values.FromPlain(map[string]any{}, namespace.Origin).WithField("namespace", namespace)
		return r.through(ctx, request, built)
	}
	return built
}

// through runs an overlay on what has been built.
func (r *release) through(ctx context.Context, request kustomize.Request, built target.Built) target.Built {
	if built.Err != nil || len(built.Objects) == 0 {
		return built
	}
	request.Input = append(request.Input, lists.Map(built.Objects, kustomize.Object.AsInput)...)
	result, err := r.builder.Build(ctx, request)
	patched := r.BuiltBy(r.target.ID, request.Dir, result, err)
	built.Objects, built.Patches, built.Err = patched.Objects, append(built.Patches, patched.Patches...), patched.Err
	return built
}

// leaveOptions covers the values of a kustomization, which helmfile takes for images, a prefix and the like.
func (r *release) leaveOptions() {
	if len(r.target.Layers) == 0 {
		return
	}
	r.target.Notes = append(r.target.Notes, "helmfile takes its values for options of kustomize, which are left out.")
	gap := target.Gap{
		App: r.target.ID, Reason: "the values of a kustomization that helmfile deploys are not applied",
		Declared: values.FromPlain(provider.Only(r.spec, "values", "set", "secrets").Plain(), r.target.Origin),
	}
	gap.Paths = lists.Map(r.target.Layers, func(layer target.Layer) string { return provider.Literal(layer.Name) })
	r.Leave(gap)
}
