package argocd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// manifestSource is a source that is no chart. Its variables are filled in, and its origins lie in real files.
type manifestSource struct {
	*rendering
	// files are those that a directory source reads, and evaluations what the Jsonnet among them gave.
	files       []string
	evaluations map[string]evaluation
	// built is what kustomize gave, if it has run in the search for Applications.
	built *kustomize.Result
}

func (a *application) manifestSource(ctx context.Context, s appSource) manifestSource {
	m := manifestSource{rendering: &rendering{application: a, source: s}, evaluations: map[string]evaluation{}}
	if !s.isComputed() {
		return m
	}
	m.findings = a.sourceShape().check("the source", s.Node)
	m.source.Node = values.WithOrigins(s.Node, a.places.Resolve)
	if s.Find(kustomizeTool) != nil || s.Find("directory", "jsonnet") != nil {
		m.source.Node = values.Rewrite(m.source.Node, func(*values.Node) {})
		m.expandOptions()
	}
	if s.tool == directoryTool {
		m.files, m.source.err = a.directoryFiles(s)
	}
	for _, name := range m.files {
		if isJsonnet(name) {
			m.evaluations[name] = a.evaluate(ctx, name, s.dir, m.source.Find("directory", "jsonnet"))
		}
	}
	return m
}

// expandOptions fills in Argo CD's variables, in a source that is a copy of our own.
func (m manifestSource) expandOptions() {
	options, jsonnet := m.source.Find(kustomizeTool), m.source.Find("directory", "jsonnet")
	texts := slices.Clone(options.ItemsAt("images"))
	pairs := []*values.Node{options.Find("commonLabels")}
	if isTrue(options.Find("commonAnnotationsEnvsubst")) {
		pairs = append(pairs, options.Find("commonAnnotations"))
	}
	for _, node := range slices.DeleteFunc(pairs, isZero) {
		texts = slices.AppendSeq(texts, maps.Values(node.Fields))
	}
	for _, variable := range slices.Concat(jsonnet.ItemsAt("extVars"), jsonnet.ItemsAt("tlas")) {
		texts = append(texts, variable.Find("value"))
	}
	for _, text := range slices.DeleteFunc(texts, isZero) {
		*text = *withText(text, m.expand(text.Text, text, ""))
	}
}

// reads returns globs of what a build reads.
func (m manifestSource) reads() []string {
	if !m.source.isComputed() {
		return nil
	}
	globs := append(optionReads(m.source.dir, m.source.Find(kustomizeTool)), provider.Literal(m.source.dir))
	for _, name := range m.files {
		globs = append(globs, provider.Literal(name))
		if m.evaluations[name].err != nil { // it may not have come to its other imports
			globs = append(globs, "**/*.{jsonnet,libsonnet}")
		}
		for _, file := range m.evaluations[name].files {
			globs = append(globs, provider.Literal(file.Name))
		}
	}
	return globs
}

// manifests makes one app of the sources that are no charts.
func (a *application) manifests(id string, sources []manifestSource) target.Target {
	first := sources[0].source
	m := &target.Manifests{
		Source: target.FromOther, Path: cmp.Or(workspace.Unpinned(first.dir), first.TextAt("path")),
		Settings: &values.Node{Kind: values.List},
	}
	if len(sources) == 1 && first.isComputed() {
		m.Source = map[string]target.Source{
			kustomizeTool: target.FromKustomization, directoryTool: target.FromDirectory,
		}[first.tool]
	}
	t := target.Target{
		ID: id, Origin: a.object.Origin, Name: a.name, Namespace: a.destination(), Templated: true,
		Manifests: m, Notes: slices.Clone(a.notes), Secrets: a.secrets,
	}
	var findings diag.List
	for _, s := range sources {
		m.Reads = append(m.Reads, s.reads()...)
		m.Settings.Items = append(m.Settings.Items, values.WithOrigins(s.source.Node, a.places.Resolve))
		if s.source.tool == kustomizeTool && a.installation.restriction != nil {
			m.Settings.Items = append(m.Settings.Items, a.installation.restriction)
		}
		if s.source.tool == kustomizeTool && s.source.isComputed() {
			m.Kustomizations = append(m.Kustomizations, s.kustomization(a.in))
		}
		t.Notes, findings = append(t.Notes, s.target.Notes...), append(findings, s.findings...)
	}
	t.Findings, t.Err = partErrors(findings)
	a.in.Bind(m, func(ctx context.Context, in *provider.Input) (all target.Built) {
		for _, s := range sources {
			one := s.build(ctx, in, id)
			all.Objects, all.Patches = append(all.Objects, one.Objects...), append(all.Patches, one.Patches...)
			all.Gaps, all.Notes = append(all.Gaps, one.Gaps...), append(all.Notes, one.Notes...)
			all.Findings, all.Secrets = append(all.Findings, one.Findings...), append(all.Secrets, one.Secrets...)
			all.Err = errors.Join(all.Err, one.Err)
		}
		all.Objects = lastOfEach(all.Objects, a.destination())
		all.Gaps = append(all.Gaps, a.namespaceGaps(id, all.Objects)...)
		return all
	})
	return t
}

// lastOfEach lets the later one win, where an app has an object twice.
func lastOfEach(objects []kustomize.Object, namespace string) (kept []kustomize.Object) {
	seen := map[manifest.ID]bool{}
	for _, object := range slices.Backward(objects) {
		id := object.ID()
		id.Namespace = cmp.Or(id.Namespace, namespace)
		if id.Name == "" || !seen[id] {
			seen[id], kept = true, append(kept, object)
		}
	}
	slices.Reverse(kept)
	return kept
}

func (m manifestSource) build(ctx context.Context, in *provider.Input, id string) (built target.Built) {
	s := m.source
	switch {
	case !s.isComputed():
		built.Notes = []string{"A source is not computed, because " + s.whyNotComputed() + "."}
		built.Gaps = []target.Gap{{App: id, Reason: s.whyNotComputed()}}
	case s.tool == directoryTool:
		built.Objects, built.Err = m.directoryObjects(in)
		built.Gaps = provider.EncryptedGaps(id, built.Objects)
	case m.built != nil && m.built.Postponed == nil && m.installation.restriction == nil:
		built = m.builtBy(in, id, *m.built, nil)
	default:
		result, err := in.Kustomize().Build(ctx, m.kustomization(in).Request)
		built = m.builtBy(in, id, result, err)
	}
	return built
}

// builtBy adds a gap for the Application's own options, if they also bear on objects that are left out.
func (m manifestSource) builtBy(in *provider.Input, id string, result kustomize.Result, err error) target.Built {
	built := in.BuiltBy(id, m.source.dir, result, err)
	if built.Err == nil && len(result.Notes) > 0 {
		built.Gaps = append(built.Gaps, target.Gap{
			App: id, Reason: provider.PartNotBuilt, OnlyEdits: true,
			Declared: values.WithOrigins(m.withNamespace(provider.Only(m.source.Node, kustomizeTool)), m.places.Resolve),
		})
	}
	return built
}

func (m manifestSource) kustomization(in *provider.Input) target.Kustomization {
	s, options := m.source, m.source.Find(kustomizeTool)
	return target.Kustomization{Builder: in.Kustomize(), Options: options, Request: kustomize.Request{
		Dir: s.dir, Origin: s.Origin, Edit: edit(in.Workspace, s.dir, options),
		Unrestricted: m.installation.restriction == nil, AllowsPrograms: true,
	}}
}

func (m manifestSource) directoryObjects(in *provider.Input) (all []kustomize.Object, err error) {
	var problems diag.List
	problems.Add(m.source.err)
	for _, name := range m.files {
		if !isJsonnet(name) {
			objects, err := objectsInFile(in, name)
			all = append(all, objects...)
			problems.Add(err)
		}
		for _, node := range m.evaluations[name].objects {
			all = append(all, kustomize.Object{Node: node, DeclaredName: node.TextAt("metadata", "name")})
		}
		problems.Add(m.evaluations[name].err)
	}
	return all, problems.Err()
}

// declaredBy names the objects from which the Application's apps are made.
func (a *application) declaredBy() []target.Declaration {
	own := target.Declaration{Object: "Application/" + a.name, Fields: []string{"spec.source", "spec.sources"}}
	if a.set != "" {
		fields := []string{"spec.template.spec.source", "spec.template.spec.sources", "spec.templatePatch", "spec.generators"}
		own = target.Declaration{Object: "ApplicationSet/" + a.set, Fields: fields}
	}
	own.Within = a.parent
	return []target.Declaration{own}
}

func (a *application) cluster() string {
	destination := a.object.Find("spec", "destination")
	if server := destination.TextAt("server"); server != "https://kubernetes.default.svc" {
		return cmp.Or(destination.TextAt("name"), server)
	}
	return "in-cluster"
}
