package project

import (
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

// Traced builds the app without a key, and gives each field its line. The patches are those that match nothing.
func (p *Project) Traced(ctx context.Context) (objects []kustomize.Object, idle []kustomize.Patch, err error) {
	p.KeepEncrypted = true
	yaml, err := p.Build(ctx)
	if err != nil {
		return nil, nil, err
	}
	built, err := Parse(yaml)
	t := tracer{Project: p, contested: map[string]*values.Node{}}
	p.Spec.Node.Each(func(n *values.Node) {
		if n.Kind == values.Scalar && len(n.Replaced) > 0 {
			t.contested[n.Origin.Position()] = n
		}
	})
	for _, object := range built {
		t.id = object.ID()
		node := values.FromPlain(map[string]any(object), diag.Origin{})
		t.place(node, nil, p.Spec.Node.Origin)
		objects = append(objects, kustomize.Object{Node: node, DeclaredName: t.id.Stem()})
	}
	for _, finding := range p.idlePatches() {
		idle = append(idle, kustomize.Patch{Origin: finding.Origin, Hint: finding.Hint})
	}
	return objects, idle, err
}

// tracer is at work on one object.
type tracer struct {
	*Project
	id manifest.ID
	// contested holds, by their places, the config's values that have overridden another.
	contested map[string]*values.Node
}

// place gives a part that has no line of its own the one around it.
func (t tracer) place(node *values.Node, field manifest.Field, around diag.Origin) {
	if node.Origin = t.Cause(t.id, field); node.Origin.Source == "" {
		node.Origin = around
	}
	node.ValueAt = node.Origin
	for name, below := range node.Fields {
		t.place(below, field.Key(name), node.Origin)
	}
	for i, item := range node.Items {
		step := manifest.Step{Index: i, Name: manifest.ItemName(item.Plain())}
		t.place(item, append(slices.Clip(field), step), node.Origin)
	}
	if node.Kind == values.Scalar {
		node.Replaced = t.losers(node, field)
	}
}

// losers returns what a patch has overridden, or else what the config's value has, if that stands here as it is.
func (t tracer) losers(node *values.Node, field manifest.Field) (losers []*values.Node) {
	if winner := t.contested[node.Origin.Position()]; winner != nil && fmt.Sprint(winner.Value) == node.Text {
		return winner.Replaced
	}
	object := t.trace().Object(t.id)
	if object.Node == nil {
		return nil
	}
	written, exists := object.At(field)
	if !exists || isGenerated(written) {
		return nil
	}
	for _, loser := range written.Replaced {
		if isGenerated(loser) {
			loser = values.FromPlain(loser.Plain(), manifest.FirstOrigin(t.App.Causes(t.id.Kind, t.id.Stem(), field)))
		}
		losers = append(losers, loser)
	}
	return losers
}
