package review

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// valueChanges lists the values that the templates see differently. For a release that comes or goes, which has
// one trace, it lists only the user's.
func valueChanges(from, to *provenance.Trace) []report.Value {
	var changes []values.Change
	switch {
	case from == nil:
		changes = values.Diff(nil, to.User.Values)
	case to == nil:
		changes = values.Diff(from.User.Values, nil)
	default:
		changes = values.Diff(from.Values, to.Values)
	}
	list := make([]report.Value, len(changes))
	for i, change := range changes {
		list[i] = report.Value{Change: change, Cause: string(causeOf(change.Path, from, to))}
		if to != nil {
			if node := to.Find(change.Path); node != nil {
				list[i].Origin = new(node.Origin)
			}
		}
	}
	return list
}

func causeOf(path values.Path, from, to *provenance.Trace) release.Cause {
	switch {
	case from == nil || to != nil && to.Cause(path).IsUser() && to.Find(path) != nil:
		return release.ByUser
	case to == nil || from.Cause(path).IsUser() && from.Find(path) != nil:
		return release.ByDropping
	case isSwitched(path, from, to):
		return release.BySubchart
	}
	return release.ByDefault
}

// isSwitched reports whether a key belongs to a subchart that both charts have, and that is on for only one of them.
func isSwitched(path values.Path, from, to *provenance.Trace) bool {
	return slices.ContainsFunc(to.Subcharts, func(now *provenance.Subchart) bool {
		return path.HasPrefix(now.Path) && slices.ContainsFunc(from.Subcharts, func(old *provenance.Subchart) bool {
			return old.Path.Equal(now.Path) && old.Enabled != now.Enabled
		})
	})
}
