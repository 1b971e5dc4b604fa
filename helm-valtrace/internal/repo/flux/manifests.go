package flux

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// shownFields are those of a followed object whose effect shows in the app that it makes or feeds.
func shownFields(kind string) []string {
	switch kind {
	case kindRelease:
		return []string{
			"spec.values", "spec.valuesFrom", "spec.chart", "spec.chartRef", "spec.releaseName", "spec.targetNamespace",
			"spec.postRenderers", "spec.postRenderStrategy", "spec.commonMetadata",
		}
	case kindKustomization:
		return []string{
			"spec.path", "spec.patches", "spec.images", "spec.components", "spec.postBuild", "spec.targetNamespace",
			"spec.commonMetadata", "spec.namePrefix", "spec.nameSuffix",
		}
	case kindSet:
		return []string{
			"spec.inputs", "spec.inputsFrom", "spec.inputStrategy", "spec.resources", "spec.resourcesTemplate",
			"spec.commonMetadata",
		}
	case kindGit:
		return []string{"spec.ref"}
	case kindProvider:
		return []string{"spec.defaultValues"}
	case kindOCI, kindHelm, kindChart:
		return []string{"spec.url", "spec.ref", "spec.chart", "spec.version", "spec.valuesFiles"}
	case kindConfigMap, kindSecret:
		return []string{"data", "stringData", "metadata.name"}
	}
	return nil
}

func (c *cluster) declaration(o *object) target.Declaration {
	return target.Declaration{
		Object: o.ID().String(), Namespace: o.namespace(), Fields: shownFields(o.kind()),
		Within: c.appOf(o.build),
	}
}

// appOf is the ID of the app that a build makes. The entry has none, and gets what all of the cluster's start with.
func (c *cluster) appOf(b *build) string {
	if b.of == nil {
		return c.entry.name + "/"
	}
	return path.Join(c.entry.name, b.of.build.remote, strings.ToLower(b.of.kind()), nameOf(b.of.Node))
}

func (c *cluster) app(b *build, m *target.Manifests) target.Target {
	t := target.Target{
		ID: c.appOf(b), Origin: b.of.Origin, Name: b.of.name(), Namespace: b.of.namespace(), Manifests: m,
		Cluster: path.Join(c.entry.name, b.remote), Notes: b.inherited.notes, Secrets: b.inherited.secrets,
	}
	t.Deploy = c.deployment(b)
	t.DeclaredBy = append(lists.Map(b.providers, c.declaration), c.declaration(b.of))
	return pinned(t, b.pins)
}

// manifests makes an app of all that a build gives. matched knows the patches that meet an object anywhere.
func (c *cluster) manifests(b *build, matched map[diag.Origin]bool) target.Target {
	dir := b.request.Dir
	m := &target.Manifests{Source: target.FromKustomization, Path: workspace.Unpinned(dir)}
	m.Reads = []string{provider.Literal(dir)}
	m.Build = func(context.Context) target.Built { return c.buildAll(b, matched) }
	if b.isSet() {
		m.Source, m.Path, m.Reads = target.FromOther, b.of.Origin.Source, []string{provider.Literal(b.of.Origin.Source)}
		made := listOf(lists.Map(b.result.Objects, func(object kustomize.Object) *values.Node { return object.Node }))
		m.Settings = b.of.WithField("objects", made)
		return c.app(b, m)
	}
	for _, item := range slices.Concat(b.request.Overlay.ItemsAt("components"), b.request.Overlay.ItemsAt("resources")) {
		m.Reads = append(m.Reads, provider.Literal(path.Join(dir, item.Text)))
	}
	if b.request.Overlay.Find("resources") != nil {
		m.Source = target.FromDirectory
	}
	leftOut := values.FromPlain(map[string]any{}, diag.Origin{})
	for _, name := range b.leftOut {
		leftOut.Fields[workspace.Unpinned(name)] = values.FromPlain(true, b.rules[name])
	}
	m.Settings, m.Rules = b.of.WithField("variables", b.variables.tree()).WithField("leftOut", leftOut), b.rules
	return c.app(b, m)
}

// foreign makes an app of a Kustomization that builds another repository.
func (c *cluster) foreign(b *build) target.Target {
	settings := b.settings()
	if from := c.source(b.of, settings.Find("sourceRef")); from != nil {
		settings = settings.WithField("source", provider.Only(from.Find("spec"), "url", "ref", "ignore", "sparseCheckout"))
	}
	gap := target.Gap{App: c.appOf(b), Reason: "its Kustomization builds another repository", Declared: settings}
	built := target.Built{Gaps: []target.Gap{gap}, Notes: []string{b.skipped.Message + ", so its objects are not known."}}
	return c.app(b, &target.Manifests{
		Source: target.FromOther, Path: b.of.Origin.Source, Settings: settings,
		Build: func(context.Context) target.Built { return built },
	})
}

// settings are all that a Kustomization adds to its files.
func (b *build) settings() *values.Node {
	return provider.Only(b.of.Find("spec"), "sourceRef", "path", "patches", "images", "components",
		"targetNamespace", "namePrefix", "nameSuffix", "commonMetadata").WithField("variables", b.variables.tree())
}

// tree holds each variable at the line that defines it.
func (v *variables) tree() *values.Node {
	tree := &values.Node{Kind: values.Map, Fields: map[string]*values.Node{}}
	if v != nil {
		for name, one := range v.byName {
			tree.Fields[name] = cmp.Or(one.definition, values.FromPlain(one.text, diag.Origin{}))
		}
	}
	return tree
}

// buildAll finishes what was built on the way to the releases.
func (c *cluster) buildAll(b *build, matched map[diag.Origin]bool) target.Built {
	app, result := c.appOf(b), b.result
	result.Objects, result.Patches = slices.Clone(result.Objects), slices.Clone(result.Patches)
	built := c.BuiltBy(app, b.request.Dir, result, b.err)
	if len(result.Remote) > 0 {
		const reason = "its Kustomization has a remote base that is not fetched"
		built.Gaps = append(built.Gaps, target.Gap{App: app, Reason: reason, Declared: b.settings(), OnlyEdits: true})
	}
	var substitution remarks
	for i, written := range built.Objects {
		o := b.applied(written)
		built.Objects[i], built.Err = o.Object, errors.Join(built.Err, o.err)
		found := b.variables.review(o.written, o.Node)
		// What is not known of an object that is followed is told with the app that it makes or feeds.
		if c.isUsed(o.Node) || o.kind() == kindRelease {
			found.notes = nil
			built.Gaps = append(built.Gaps, encryptedInput(app, o.Object))
		}
		substitution.add(found)
	}
	substitution.findings = slices.DeleteFunc(substitution.findings, func(f *diag.Finding) bool {
		return c.reported[f.Origin]
	})
	built.Findings = substitution.findings.Sorted()
	built.Secrets = lists.Unique(slices.Concat(built.Secrets, substitution.secrets))
	built.Notes = lists.Unique(slices.Concat(built.Notes, substitution.notes))
	built.Patches = slices.DeleteFunc(built.Patches, func(patch kustomize.Patch) bool {
		return matched[patch.Origin] || patch.Kind == kindRelease
	})
	return built
}
