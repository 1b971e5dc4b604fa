package monorepo

import (
	"slices"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
)

// Next is as for one app. No one cluster has all the environments, so those are compared with the last commit.
func (v Validation) Next(made followup.Call) followup.Step {
	if v.Findings.Err() == nil && made.Values("all-envs") != nil {
		return followup.Step{Purpose: "To see what your uncommitted edits do", Call: made.To("diff").With("base", "HEAD")}
	}
	return project.Validation{Findings: v.Findings}.Next(made)
}

// Next is as for one app.
func (r RenderReport) Next(made followup.Call) followup.Step {
	return bundle.Report{Stale: r.Stale, Check: r.Check}.Next(made)
}

// Next applies what differs from the cluster, if every app could be compared with it.
func (r DiffReport) Next(made followup.Call) followup.Step {
	var all compare.Report
	for _, app := range r.Apps {
		if app.Failed || app.Diff.From != "" {
			return followup.Step{}
		}
		all.Objects = append(all.Objects, app.Diff.Objects...)
	}
	return all.Next(made)
}

// Next applies after a dry run, and lists the apps after an apply that is done.
func (r ApplyReport) Next(made followup.Call) followup.Step {
	switch {
	case r.DryRun:
		return cluster.Report{DryRun: true}.Next(made)
	case made.Values("wait") != nil || slices.ContainsFunc(r.Apps, func(a Applied) bool { return a.Result != Done }):
		return followup.Step{}
	}
	list := made.To("list").Without("namespace").With("namespace", r.Apps[0].Namespace)
	if slices.ContainsFunc(r.Apps, func(a Applied) bool { return a.Namespace != r.Apps[0].Namespace }) {
		list = list.Without("namespace").With("all-namespaces", "true")
	}
	return followup.Step{Purpose: "To see which apps are ready", Call: list}
}
