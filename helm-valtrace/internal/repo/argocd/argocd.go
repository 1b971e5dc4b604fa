// Package argocd finds the apps of Argo CD's Applications, and builds their sources as its repo server does.
package argocd

import (
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd/appset"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const (
	ruleMissingFile   = "missing-values-file"
	ruleValuesDropped = "values-dropped"
	ruleDollarEaten   = "dollar-eaten"
	ruleOverlap       = "parameters-overlap"
	ruleListReplaced  = "source-overridden"
	ruleUnknownField  = "unknown-field"
	ruleDirectory     = "directory-on-chart"
)

const (
	toolName = "argocd"
	group    = "argoproj.io"
)

var (
	applicationKind = provider.Kind{Group: group, Name: "Application"}
	setKind         = provider.Kind{Group: group, Name: "ApplicationSet"}
	kinds           = []provider.Kind{applicationKind, setKind}
)

// Provider finds Applications and ApplicationSets, and follows them to those that they deploy in turn.
func Provider() provider.Provider {
	return provider.Provider{Name: toolName, Find: find, Complete: withoutTakenOver, Rules: []diag.Rule{
		{Name: appset.RuleInvalid, Finds: "An Application or ApplicationSet that Argo CD refuses"},
		{Name: appset.RuleNotExpanded, Finds: "Applications that the repository alone does not show"},
		{Name: appset.RuleNoValue, Finds: "A parameter in an ApplicationSet's template that no generator gives"},
		{Name: appset.RuleNullDropped, Finds: "A null in an ApplicationSet's valuesObject, which never reaches Helm"},
		{Name: ruleMissingFile, Finds: "A values file that a release names and that does not exist"},
		provider.FileInChartRule(),
		{Name: ruleValuesDropped, Finds: "An Application's values block beside a valuesObject, which replaces it"},
		{Name: ruleDollarEaten, Finds: "A $ in an Application's parameter or path that Argo CD removes"},
		{Name: ruleOverlap, Finds: "Parameters of an Application that set the same key"},
		{Name: ruleListReplaced, Finds: "A parameter or values file that an .argocd-source file discards"},
		{Name: ruleUnknownField, Finds: "A field in an Application's source that Argo CD does not have"},
		{Name: ruleDirectory, Finds: "A directory field that keeps a chart or a kustomization from being built"},
		provider.MissingReferenceRule(),
	}}
}

func invalid(at *values.Node, format string, args ...any) *diag.Finding {
	return diag.Errorf(at.Origin, format, args...).Under(appset.RuleInvalid, "")
}

// isOpen reports whether some tool has yet to fill in a part of a name.
func isOpen(name string) bool { return strings.ContainsAny(name, "{$<") }
