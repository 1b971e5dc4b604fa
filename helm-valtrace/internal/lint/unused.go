package lint

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/impact"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// WithUnused adds the keys that decide nothing in a render.
func WithUnused(findings diag.List, verdicts []impact.Verdict) diag.List {
	var explained []values.Path
	for _, finding := range findings {
		if finding.Severity != diag.Info && slices.Contains([]string{"unknown-key", "misplaced-key"}, finding.Rule) {
			explained = append(explained, values.ParsePath(finding.Key))
		}
	}
	for _, verdict := range verdicts {
		if !verdict.Status.Unused() {
			continue
		}
		finding := diag.Warnf(verdict.Origin, "%s decides nothing: %s", verdict.Key.Key, verdict.Status.Why()).Under("unused", verdict.Key.Key).Fix("remove it")
		// A value for a feature that is off may serve another environment, and one warning for a key is enough.
		finding.Severity = warnIf(verdict.Status == impact.Unread && !slices.ContainsFunc(explained, verdict.Path.HasPrefix))
		if verdict.Status == impact.Inactive || verdict.Status == impact.SubchartOff {
			finding.Fix("switch its feature on, or remove it")
		}
		findings = append(findings, finding)
	}
	return findings
}
