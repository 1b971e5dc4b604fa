package provider

import (
	"kustz-valtrace/helm-valtrace/internal/repo/argocd/sourcemap"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Generated holds the documents that templates have made, most of which are the same on both sides of a change.
// The zero value is ready.
type Generated struct {
	sourcemap.Outputs
	scans workers.Memo[string, scan]
}

// Objects is Documents for one of the outputs. Each object is a new node, but shares its fields.
func (g *Generated) Objects(output source.Span, kinds ...Kind) ([]*values.Node, diag.List) {
	scanned := g.scans.Get(output.Origin.Source, func() scan { return split(output) })
	scanned.isOutput = true
	objects, problems := scanned.objects(kinds)
	return lists.Map(objects, func(object *values.Node) *values.Node { return new(*object) }), problems.Copy()
}
