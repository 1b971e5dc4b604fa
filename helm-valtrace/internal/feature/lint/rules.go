package lint

import (
	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/random"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
)

// check is one family of rules.
type check struct {
	rules []diag.Rule
	run   func(*linter)
	// beforeValues is set if it needs no trace, and so runs even where Helm would not get as far as the values.
	beforeValues bool
}

// checks lists every rule, by the method that applies it. A new rule needs no other code.
func checks() []check {
	return []check{
		{run: (*linter).schemas, rules: []diag.Rule{
			{Name: schema.Rule, Finds: "A value that breaks a values.schema.json"},
		}},
		{run: (*linter).subcharts, rules: []diag.Rule{
			{Name: "disabled-subchart-schema", Finds: "A value that will break a subchart's schema when it is switched on"},
			{Name: "disabled-subchart", Finds: "Values for a subchart that is off"},
			{Name: "condition-not-bool", Finds: "A condition or a tag that is not a boolean"},
		}},
		{run: (*linter).unknownKeys, rules: []diag.Rule{
			{Name: misplacedKeyRule, Finds: "A known key in the wrong place"},
			{Name: unknownKeyRule, Finds: "A key that no default, schema or template knows"},
		}},
		{run: (*linter).switches, rules: []diag.Rule{
			{Name: switchRule, Finds: "Text, a list or a map where the templates test a switch"},
		}},
		{run: (*linter).layers, rules: []diag.Rule{
			{Name: "list-replaced", Finds: "Items of an earlier layer that a list discarded"},
			{Name: "type-clash", Finds: "A map against a value that is not one"},
			{Name: "global-shadowed", Finds: "A subchart's global that loses to its parent's"},
			{Name: "redundant", Finds: "A line that repeats the value beneath it"},
			{Name: "shadowed", Finds: "A line that a later layer overrides"},
		}},
		{run: (*linter).stops, rules: []diag.Rule{
			{Name: breaksRenderRule, Finds: "A value whose type or shape stops a template"},
		}},
		{run: (*linter).blocks, rules: []diag.Rule{
			{Name: kubernetesFieldRule, Finds: "A key that reaches Kubernetes as a field that it does not know"},
			{Name: kubernetesTypeRule, Finds: "A value that reaches Kubernetes with the wrong type"},
		}},
		{run: (*linter).arguments, rules: []diag.Rule{
			{Name: kustomize.RuleQuotedArgument, Finds: "Quotes that reach a program as part of an argument"},
		}},
		{run: (*linter).patches, rules: []diag.Rule{ // also under the rules above, and Flux's unmatched-patch
			{Name: kustomize.RuleValuesReplaced, Finds: "Values in a text that a kustomize patch replaces whole"},
		}},
		{run: (*linter).randomOutput, rules: []diag.Rule{
			{Name: random.Rule, Finds: "Output that changes by itself, such as a password that the chart makes up"},
		}},
		{run: (*linter).empties, rules: []diag.Rule{
			{Name: "null-wipes", Finds: "A key with nothing under it, which deletes its defaults"},
			{Name: "no-effect", Finds: "A null or {} that removes nothing"},
		}},
		{run: (*linter).surprises, rules: []diag.Rule{
			{Name: "yaml-surprise", Finds: "Text that YAML reads as something else"},
		}},
		{run: (*linter).duplicates, beforeValues: true, rules: []diag.Rule{
			{Name: "duplicate-key", Finds: "A key that is given twice in a file"},
		}},
		{run: (*linter).splits, beforeValues: true, rules: []diag.Rule{
			{Name: layer.RuleSplitSecret, Finds: "A secret in --set that a comma cuts into two keys"},
		}},
		{run: (*linter).assignments, rules: []diag.Rule{
			{Name: setRule, Finds: "A comma, a backslash or a dot that --set reads as its own syntax"},
		}},
		{run: (*linter).dependencies, beforeValues: true, rules: []diag.Rule{
			{Name: staleRule, Finds: "A subchart in charts/ that is not the one that Chart.yaml asks for"},
			{Name: "lock", Finds: "A Chart.lock that is missing or out of step"},
		}},
		{run: (*linter).majors, rules: []diag.Rule{
			{Name: majorRule, Finds: "A value that comes out differently in Helm 3 and Helm 4"},
		}},
		{run: (*linter).deniedSources, rules: []diag.Rule{
			{Name: "denied-source", Finds: "A winning value from a file that --deny-source forbids"},
		}},
		{run: (*linter).deployed, rules: []diag.Rule{
			{Name: duplicateObjectRule, Finds: "An object that two apps deploy to one cluster"},
		}},
		{run: (*linter).unused, rules: []diag.Rule{
			{Name: unusedRule, Finds: "With --render, a value that decides nothing in the manifests"},
		}},
	}
}

// Rules lists every rule, with what it finds.
func Rules() []diag.Rule {
	var rules []diag.Rule
	for _, c := range checks() {
		rules = append(rules, c.rules...)
	}
	return rules
}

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

// The findings of the next three rules are made by the packages that know their subjects.

func (l *linter) schemas() {
	if !l.SkipSchema {
		l.findings.Add(l.Schemas.Check(l.Trace, l.Show))
	}
}

func (l *linter) splits() {
	for _, split := range l.User.Splits {
		l.findings.Add(split.Finding())
	}
}

func (l *linter) randomOutput() {
	r := l.rendered
	if r == nil || len(r.Files) == 0 {
		return
	}
	search := random.Search{Trace: l.Trace, Options: r.options, Reads: l.reads, Prober: r.prober}
	fields, _ := search.Find() // a render that fails is another rule's to report
	l.findings = append(l.findings, random.Findings(fields, l.Templated)...)
}
