package diag

import (
	"slices"

	"kustz-valtrace/shared/lists"
)

// Never is the value of --fail-on that no finding reaches.
const Never Severity = "never"

// Reaches reports whether a finding is at least as severe as least.
func (l List) Reaches(least Severity) bool {
	severities := []Severity{Error, Warning, Info}
	failing := severities[:slices.Index(severities, least)+1]
	return slices.ContainsFunc(l, func(f *Finding) bool { return slices.Contains(failing, f.Severity) })
}

// AcceptRisk marks the finding as accepted if its rule is among those of --accept-risk.
func (f *Finding) AcceptRisk(rules []string) {
	if slices.Contains(rules, f.Rule) {
		f.AcceptedBy = "--accept-risk " + f.Rule
	}
}

// RuleNames lists the names of some rules.
func RuleNames(rules ...[]Rule) []string {
	return lists.Map(slices.Concat(rules...), func(rule Rule) string { return rule.Name })
}
