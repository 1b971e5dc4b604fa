package lint

import (
	"cmp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const inputRule = "input"

// Failures turns an error into findings that each have a rule.
func Failures(err error) diag.List {
	var failures diag.List
	for _, finding := range diag.From(err) {
		named := *finding
		named.Rule = cmp.Or(named.Rule, inputRule)
		failures.Add(&named)
	}
	return failures
}

// WithoutDoubtful is for a stack that lacks a layer. It leaves out the findings that this layer could undo.
func WithoutDoubtful(findings diag.List, t *provenance.Trace) diag.List {
	return slices.DeleteFunc(findings, func(f *diag.Finding) bool { return needsEveryLayer(f, t) })
}

func needsEveryLayer(f *diag.Finding, t *provenance.Trace) bool {
	switch f.Rule {
	case "disabled-subchart", "disabled-subchart-schema", "list-replaced", "no-effect", "redundant", "denied-source",
		majorRule, breaksRenderRule:
		return true
	case schema.Rule:
		// The broken layer may hold a required key, or mend a default.
		node := t.Find(values.ParsePath(f.Key))
		return !f.Origin.IsUser() || node == nil || !node.IsLeaf()
	}
	return false
}
