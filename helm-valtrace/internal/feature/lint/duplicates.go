package lint

import (
	"slices"

	"kustz-valtrace/shared/diag"
)

// duplicates leaves out the values files that the user cannot edit: a subchart's, and that of a fetched chart.
func (l *linter) duplicates() {
	own := l.Chart.Origin("values.yaml").Source
	isFetched := l.Deployed && inArchive(l.Chart)
	for _, finding := range slices.Concat(l.User.Findings, l.Chart.Findings) {
		if finding.Origin.IsUser() || finding.Origin.Source == own && !isFetched {
			warning := *finding
			// Where one line stands for both, a template's action has written one of them, to override a default.
			isOverride := finding.Origin.Via == diag.ViaTemplate && len(finding.Related) > 0 &&
				finding.Related[0].Origin.String() == finding.Origin.String()
			warning.Severity = warnIf(!isOverride)
			warning.Message = finding.Message + ", and Helm drops the first one whole"
			l.findings.Add(warning.Fix("keep this one, which Helm uses, or join them if you want both"))
		}
	}
}
