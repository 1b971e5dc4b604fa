package inputs

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Inlined lists the files that have a value in the generated objects or in the kustomization itself: the layers, and
// the files of variables and of literals. One whose values are all overridden has none.
func (in *Inputs) Inlined() []string {
	files := map[string]bool{}
	var visit func(node *values.Node)
	visit = func(node *values.Node) {
		if node.Kind == values.Scalar && node.Origin.Kind == diag.File {
			files[node.Origin.Source] = true
		}
		for _, below := range slices.AppendSeq(slices.Clip(node.Items), maps.Values(node.Fields)) {
			visit(below)
		}
	}
	for name, node := range in.spec.Node.Fields {
		if name != "context" && name != "protect" { // these are only for apply
			visit(node)
		}
	}
	for _, variables := range in.variables {
		visit(&values.Node{Fields: variables})
	}
	for _, g := range in.Generators {
		if g.Mode == Literals {
			visit(&values.Node{Fields: g.Entries})
		}
	}
	return slices.Sorted(maps.Keys(files))
}
