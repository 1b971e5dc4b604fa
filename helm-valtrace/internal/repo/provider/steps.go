package provider

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

// NewStep returns a step that runs some lists of a kustomization on a release's objects. Its paths start at dir.
func NewStep(b *kustomize.Builder, dir string, origin diag.Origin, lists map[string][]*values.Node) target.Step {
	overlay := values.FromPlain(map[string]any{}, origin)
	for name, items := range lists {
		if len(items) > 0 {
			overlay.Fields[name] = &values.Node{Kind: values.List, Items: items, Origin: origin, ValueAt: origin}
		}
	}
	request := kustomize.Request{Dir: dir, Origin: origin, Overlay: overlay}
	return target.Step{Kustomization: target.Kustomization{Builder: b, Request: request, Options: overlay}}
}

// Only returns a map with just some fields of another. It is nil for nil.
func Only(node *values.Node, names ...string) *values.Node {
	if node == nil {
		return nil
	}
	for name := range node.Fields {
		if !slices.Contains(names, name) {
			node = node.WithField(name, nil)
		}
	}
	return node
}

// WithInlinePatch turns the operations that an entry lists under patch into the text that kustomize wants there.
func WithInlinePatch(entry *values.Node) *values.Node {
	if operations := entry.Find("patch"); operations != nil && operations.Kind == values.List {
		return entry.WithField("patch", kustomize.Inline(operations))
	}
	return entry
}
