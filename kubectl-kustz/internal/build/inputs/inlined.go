package inputs

import (
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Inlined lists the files that have a value in the generated objects or in the kustomization itself: the layers, and
// the files of variables and of literals. One whose values are all overridden has none.
func (in *Inputs) Inlined() []string {
	files := map[string]bool{}
	note := func(node *values.Node) {
		if node.Kind == values.Scalar && node.Origin.Kind == diag.File {
			files[node.Origin.Source] = true
		}
	}
	for name, node := range in.spec.Node.Fields {
		if name != "context" && name != "protect" { // these are only for apply
			node.Each(note)
		}
	}
	for _, variables := range in.variables {
		(&values.Node{Fields: variables}).Each(note)
	}
	for _, g := range in.Generators {
		if g.Mode == Literals {
			(&values.Node{Fields: g.Entries}).Each(note)
		}
	}
	return lists.Keys(files)
}
