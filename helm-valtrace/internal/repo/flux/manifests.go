package flux

import (
	"context"
	"errors"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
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
		}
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
		Within: path.Join(c.entry.name, "kustomization"),
	}
}

// manifests makes an app of all that a Kustomization builds. matched knows the patches that meet an object anywhere.
func (c *cluster) manifests(b *build, matched map[diag.Origin]bool) target.Target {
	t := target.Target{
		ID:     path.Join(c.entry.name, b.of.build.remote, "kustomization", nameOf(b.of.Node)),
		Origin: b.of.Origin, Name: b.of.name(), Namespace: b.of.namespace(),
		Cluster: path.Join(c.entry.name, b.remote), DeclaredBy: []target.Declaration{c.declaration(b.of)},
		Notes: b.inherited.notes, Secrets: b.inherited.secrets,
	}
	dir := b.request.Dir
	m := &target.Manifests{Source: target.FromKustomization, Path: dir, Reads: []string{provider.Literal(dir)}}
	for _, component := range b.request.Overlay.ItemsAt("components") {
		m.Reads = append(m.Reads, provider.Literal(path.Join(dir, component.Text)))
	}
	if b.request.Overlay.Find("resources") != nil {
		m.Source = target.FromDirectory
		for _, name := range b.result.Files {
			if kustomize.IsFile(name) {
				m.Reads = append(m.Reads, provider.Literal(path.Dir(name)))
			}
		}
	}
	m.Settings = b.of.WithField("variables", b.variables.tree())
	m.Build = func(ctx context.Context) target.Built { return c.buildAll(ctx, b, t.ID, matched) }
	t.Manifests = m
	return t
}

// tree holds each variable at the line that defines it.
func (v *variables) tree() *values.Node {
	tree := &values.Node{Kind: values.Map, Fields: map[string]*values.Node{}}
	if v != nil {
		for name, one := range v.byName {
			tree.Fields[name] = values.FromPlain(one.text, one.origin)
		}
	}
	return tree
}

func (c *cluster) buildAll(ctx context.Context, b *build, app string, matched map[diag.Origin]bool) target.Built {
	request := b.request
	request.Kinds = nil
	result, err := c.builder.Build(ctx, request)
	built := c.BuiltBy(app, request.Dir, result, err)
	var substitution remarks
	for i, written := range built.Objects {
		node, err := b.variables.substitute(written.Node)
		built.Objects[i].Node, built.Err = node, errors.Join(built.Err, err)
		found := b.variables.review(written.Node, node)
		// Those of an object that is followed are reported with the app that it makes or feeds.
		if kind := written.ID().Kind; c.isUsed(node) || kind == kindRelease {
			found.findings, found.notes = nil, nil
			built.Gaps = append(built.Gaps, encryptedInput(app, built.Objects[i]))
		}
		substitution.add(found)
	}
	built.Findings, built.Secrets = substitution.findings.Sorted(), unique(substitution.secrets)
	built.Notes = unique(append(built.Notes, substitution.notes...))
	built.Patches = slices.DeleteFunc(built.Patches, func(patch kustomize.Patch) bool {
		return matched[patch.Origin] || patch.Kind == kindRelease
	})
	return built
}
