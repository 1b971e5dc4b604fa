package session

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

// chartUse is a remote chart that a target needs, itself or as a dependency, and what was taken for it.
type chartUse struct {
	wanted target.Chart
	// copied names the copy in --charts. It is "" for a chart from the wanted repository.
	copied string
	// standsIn says that the copy has another version.
	standsIn bool
}

func (u chartUse) address() [3]string {
	return [3]string{u.wanted.RepoURL, u.wanted.Reference, u.wanted.Unreachable}
}

func (u chartUse) wantsTheSame(other chartUse) bool {
	return u.address() == other.address() && u.wanted.Version == other.wanted.Version
}

// CheckCopies refuses a change of a chart's version or repository that a copy in --charts would hide.
// Both jobs have opened their charts.
func CheckCopies(before, after *Job) error {
	for _, now := range after.uses {
		for _, old := range before.uses {
			isKept := slices.ContainsFunc(before.uses, now.wantsTheSame) && slices.ContainsFunc(after.uses, old.wantsTheSame)
			if isKept || baseName(old.wanted.Reference) != baseName(now.wanted.Reference) {
				continue
			}
			switch origin := after.Target.Chart.Origin; {
			case old.standsIn || now.standsIn:
				const message = "the chart changes from %s to %s, so no other version can stand in"
				return diag.Errorf(origin, message, label(old.wanted), label(now.wanted)).Fix("put both versions into --charts")
			case now.copied != "" && now.copied == old.copied && now.address() != old.address():
				const message = "the chart %s moves to another repository, and %s cannot be the copy of both"
				return diag.Errorf(origin, message, label(now.wanted), now.copied).
					Fix("review it without --charts and --offline")
			}
		}
	}
	return nil
}
