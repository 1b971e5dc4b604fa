package compare

import (
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/values"
)

// Next applies what differs from the cluster, or traces what differs from another environment.
func (r Report) Next(made followup.Call) followup.Step {
	switch {
	case len(r.Objects) == 0:
		return followup.Step{}
	case r.From != "":
		return followup.Step{Purpose: "To see what each value overrides", Call: made.To("trace")}
	}
	apply := made.To("apply").Keeping("take-over")
	if objectdiff.Count(r.Objects, values.Removed) > 0 {
		apply = apply.With("prune", "true")
	}
	return followup.Step{Purpose: "To make these changes", Call: apply}
}
