package bundle

import "kustz-valtrace/internal/followup"

// Next renders a stale folder, or names the check for one that was written.
func (r Report) Next(made followup.Call) followup.Step {
	render := made.Keeping("output-dir", "include-secrets", "all-envs", "apps-only")
	switch {
	case !r.Check:
		return followup.Step{Purpose: "To check in CI that the commit is up to date", Call: render.With("check", "true")}
	case r.Stale:
		return followup.Step{Purpose: "To write these changes", Call: render}
	}
	return followup.Step{}
}
