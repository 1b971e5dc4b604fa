package lint

import (
	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/shared/diag"
)

const unusedRule = "unused"

// unused reports the keys that decide nothing in a render.
func (l *linter) unused() {
	var idle []*removal
	for _, verdict := range l.Verdicts {
		if !verdict.Status.Unused() {
			continue
		}
		finding := diag.Warnf(verdict.Origin, "%s decides nothing: %s", verdict.Key.Key, verdict.Status.Why()).
			Under(unusedRule, verdict.Key.Key).Fix("check its spelling and its place")
		// A value for a feature that is off may serve another environment.
		finding.Severity = warnIf(verdict.Status == probe.Unread)
		if verdict.Status == probe.Inactive || verdict.Status == probe.SubchartOff {
			finding.Fix("switch its feature on")
		}
		l.findings.Add(finding)
		idle = append(idle, &removal{key: verdict.Path, finding: finding})
	}
	l.tryRemovals(idle)
	l.adviseRemovals(idle)
}
