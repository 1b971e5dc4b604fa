package project

import (
	"cmp"
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Causes returns the line behind a field of a built object, if one is known. A nil field stands for the object.
func (p *Project) Causes(id manifest.ID, field manifest.Field) []manifest.Cause {
	if origin := p.writtenAt(id, field); origin.Source != "" {
		if origin.Via == diag.ViaPatch {
			origin.Via = "" // in an app, a patch is a file like any other
		}
		return []manifest.Cause{{Kind: manifest.ByValue, Origin: origin}}
	}
	if causes := p.App.Causes(id.Kind, id.Name, field); causes != nil {
		return causes
	}
	return p.App.Causes(id.Kind, id.Stem(), field)
}

// Cause is Causes for a finding.
func (p *Project) Cause(id manifest.ID, field manifest.Field) diag.Origin {
	return manifest.FirstOrigin(p.Causes(id, field))
}

// Resources returns the objects that the app's resources bring in, as they are built. It needs no key.
func (p *Project) Resources(ctx context.Context) (nodes []*values.Node, err error) {
	if len(p.Inputs.Resources) == 0 {
		return nil, nil
	}
	p.KeepEncrypted = true
	if _, err := p.Build(ctx); err != nil {
		return nil, err
	}
	objects, err := p.built.Objects(ctx, p.Inputs, p.secrets.Files)
	for _, object := range objects {
		if !isGenerated(object.Node) {
			node := values.Rewrite(object.Node, func(*values.Node) {})
			p.layToConfig(node, "resources")
			nodes = append(nodes, node)
		}
	}
	return nodes, err
}

// layToConfig gives a line to what the bundle's own kustomization writes: that of the config's field of the same name.
func (p *Project) layToConfig(node *values.Node, field string) {
	if isGenerated(node) {
		node.Origin = cmp.Or(p.Spec.Node.Find(field), p.Spec.Node).Origin
	}
	for name, below := range node.Fields {
		if slices.Contains([]string{"namespace", "labels", "annotations"}, name) {
			p.layToConfig(below, name)
		} else {
			p.layToConfig(below, field)
		}
	}
	for _, item := range node.Items {
		p.layToConfig(item, field)
	}
}

// newTrace is empty for an app that does not build, or whose objects stay as they are generated or written.
func (p *Project) newTrace(ctx context.Context, layers *source.Set) *kustomize.Trace {
	isFolder := func(resource inputs.Resource) bool { return resource.Within != "" }
	if len(p.Inputs.Patches) == 0 && !slices.ContainsFunc(p.Inputs.Resources, isFolder) {
		return &kustomize.Trace{}
	}
	b, err := p.built, error(nil)
	if b == nil {
		b, err = p.Bundle("")
	}
	if err != nil {
		return &kustomize.Trace{}
	}
	// An interrupted command still reports its findings, and they need their lines.
	return b.Trace(context.WithoutCancel(ctx), p.Inputs, layers)
}

// writtenAt returns the line of a resource, a component or a patch that decides a field.
// It has no source if the app's config does.
func (p *Project) writtenAt(id manifest.ID, field manifest.Field) diag.Origin {
	object := p.trace().Object(id)
	if object.Node == nil || len(field) == 0 {
		return diag.Origin{}
	}
	if origin := object.RemovedBy(field); origin.Source != "" {
		return origin
	}
	node, exists := object.At(field)
	if exists && field[len(field)-1].Name == "image" && isGenerated(node) && node.Origin.Via == diag.ViaPatch {
		return spec.TagOrigin() // nothing else gives the bundle's kustomization images
	}
	if isGenerated(object.Node) && (!exists || !node.IsLeaf() || node.Items != nil) && hasGeneratedPart(node) {
		return diag.Origin{}
	}
	return p.operationOf(node)
}

func isGenerated(node *values.Node) bool { return node.Origin.Source == "" }

// hasGeneratedPart reports whether a patch has only merged into a map or a list that the config has made.
func hasGeneratedPart(node *values.Node) bool {
	return slices.ContainsFunc(node.Parts(), func(part *values.Node) bool {
		return isGenerated(part) || slices.ContainsFunc(part.Replaced, isGenerated) || hasGeneratedPart(part)
	})
}

// operationOf returns the origin of a node. For the whole value of a JSON patch's operation it is the operation's,
// whose path names the field.
func (p *Project) operationOf(node *values.Node) diag.Origin {
	for _, patch := range p.Inputs.AllPatches() {
		for _, document := range patch.Documents {
			for _, operation := range document.Items {
				if value := operation.Find("value"); value != nil && value.Origin.String() == node.Origin.String() {
					return operation.Origin
				}
			}
		}
	}
	if slices.ContainsFunc(p.Inputs.Patches, func(patch inputs.Patch) bool { return isInline(patch, node) }) {
		return node.Origin.At(node.Origin.Line, 0)
	}
	return node.Origin
}

// isInline reports whether a node stands in the block of an inline patch, whose places have no columns.
func isInline(patch inputs.Patch, node *values.Node) bool {
	return patch.Source == nil && (&values.Node{Items: patch.Documents}).Contains(func(n *values.Node) bool {
		return n.Origin.Column == 0 && n.Origin.Line > 0 && n.Origin.String() == node.Origin.String()
	})
}
