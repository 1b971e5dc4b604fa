package trace

import "kustz-valtrace/internal/followup"

// Next shows what the values become.
func (Report) Next(made followup.Call) followup.Step {
	return followup.Step{Purpose: "To see the objects that these values make", Call: made.To("build")}
}
