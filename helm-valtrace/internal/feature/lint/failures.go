package lint

import (
	"cmp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const inputRule = "input"

// FailureRules lists what can stop Helm outright. Unlike Rules, none of them can be switched off.
func FailureRules() []diag.Rule {
	return []diag.Rule{
		{Name: diag.RuleSyntax, Finds: "A file that is not valid YAML"},
		{Name: "unreadable", Finds: "A file that cannot be read"},
		{Name: "limit", Finds: "Input that is too large or too deeply nested"},
		{Name: "no-chart", Finds: "A remote chart that is not at hand"},
		{Name: inputRule, Finds: "A chart, a values file or a flag that Helm refuses"},
		{Name: probe.RuleRender, Finds: "With --render, a template that fails"},
	}
}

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
