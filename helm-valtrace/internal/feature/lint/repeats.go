package lint

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// betterRules lists the rules that say more about a slip than this one, where both object to the same place.
func betterRules(rule string) []string {
	switch rule {
	case unknownKeyRule:
		return []string{setRule, kubernetesFieldRule}
	case misplacedKeyRule, kubernetesFieldRule:
		return []string{setRule}
	case kubernetesTypeRule, breaksRenderRule:
		return []string{setRule, switchRule}
	case switchRule:
		return []string{"condition-not-bool", schema.Rule}
	case "type-clash":
		return []string{switchRule}
	}
	return nil
}

// withoutRepeats leaves one warning for a key that several rules object to.
func withoutRepeats(findings diag.List, splits []layer.Split) diag.List {
	type objection struct{ position, rule string }
	objections, strays := map[objection]bool{}, map[string]bool{}
	for _, f := range findings {
		if f.Severity == diag.Info {
			continue
		}
		objections[objection{f.Origin.Position(), f.Rule}] = true
		if f.Rule == unknownKeyRule || f.Rule == misplacedKeyRule {
			strays[f.Key] = true
		}
	}
	return slices.DeleteFunc(findings, func(f *diag.Finding) bool {
		key := values.ParsePath(f.Key)
		for depth := range key {
			if f.Rule == unusedRule && strays[key[:depth+1].String()] {
				f.Severity = diag.Info
			}
		}
		saysMore := func(rule string) bool { return objections[objection{f.Origin.Position(), rule}] }
		isHalfASecret := func(split layer.Split) bool { return split.Path[0] == key[0] }
		return slices.ContainsFunc(betterRules(f.Rule), saysMore) || slices.ContainsFunc(splits, isHalfASecret)
	})
}
