package review

import (
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/risk"
)

// FindingRules lists what every review looks for: the risks, and the files that it cannot check.
func FindingRules() []diag.Rule {
	return append(risk.Rules(), diag.Rule{Name: RuleNotChecked, Finds: "A change whose effect could not be computed"})
}
