package cluster

import (
	"slices"

	"kustz-valtrace/internal/followup"
)

// Next applies after a dry run, and shows the rollout after an apply. An apply that waits or stops says more itself.
func (r Report) Next(made followup.Call) followup.Step {
	stopped := slices.ContainsFunc(r.Objects, func(o Outcome) bool {
		return o.Action == Failed || o.Action == Unknown || o.Action == Skipped
	})
	switch {
	case r.DryRun:
		apply := made.Keeping("prune", "discard", "force-conflicts", "take-over", "take-ownership", "wait", "timeout")
		return followup.Step{Purpose: "To make these changes", Call: apply}
	case stopped || made.Values("wait") != nil:
		return followup.Step{}
	}
	return followup.Step{Purpose: "To follow the rollout", Call: made.To("status")}
}
