package release

import (
	"fmt"
	"slices"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// Rollback is what going back to a revision does, or would do.
type Rollback struct {
	cluster.Installation
	// To is the revision that is restored, and Revision the one that records it.
	To       int               `json:"to"`
	Revision int               `json:"revision,omitempty"`
	DryRun   bool              `json:"dryRun"`
	Objects  []cluster.Outcome `json:"objects"`
	Risks    diag.List         `json:"risks"`
	Diff     compare.Report    `json:"-"`
}

// Preview is the report of a rollback that has not begun. secrets learns those of the live objects.
func Preview(app cluster.Installation, plan *cluster.Plan, secrets *secret.Collector) Rollback {
	pairs := plan.Pairs()
	objectdiff.Learn(secrets, pairs)
	r := Rollback{Installation: app, To: plan.Restores().Number, DryRun: true, Objects: plan.Outcomes()}
	r.Diff = compare.New(pairs, objectdiff.NoCauses)
	r.Risks = risk.Find(risk.Change{Pairs: pairs, Objects: r.Diff.Objects})
	// A restart of the pods is what a rollback is for.
	r.Risks = slices.DeleteFunc(r.Risks, func(f *diag.Finding) bool { return f.Rule == risk.PodsRestart })
	if secrets.Show { // then it learns nothing
		secrets = &secret.Collector{}
		plan.Teach(secrets)
		objectdiff.Learn(secrets, pairs)
	}
	r.Risks = slices.Concat(r.Risks, oldValues(r.Diff, secrets.Freeze()), oldSecrets(pairs))
	for _, job := range plan.JobsSince() {
		r.Risks.Add(diag.Warnf(diag.Origin{}, "%s has changed since revision %d, and what it did is not undone",
			job, r.To).Under("job-not-undone", "").Fix("check that the old version can work with today's data"))
	}
	return r
}

// Changes reports whether the rollback has anything to do.
func (r Rollback) Changes() bool {
	return slices.ContainsFunc(r.Objects, cluster.Outcome.Changes)
}

// Formats lists the ways to print the report.
func (Rollback) Formats() []output.Format[Rollback] {
	return []output.Format[Rollback]{{Name: "text", Print: Rollback.printText}, {Name: "json", Print: Rollback.printJSON}}
}

func (r Rollback) printText(p *output.Page) {
	switch {
	case !r.Changes():
		p.Linef(output.Bold, "%s in %s is as in revision %d already. --to chooses another.",
			r.Installation, r.Namespace, r.To)
	case r.DryRun:
		r.Diff.PrintObjects(p)
		for _, o := range r.Objects {
			if o.Reason != "" {
				note := fmt.Sprintf("%s is %s: %s", o.Object, o.Action, o.Reason)
				p.Prose("  ", output.Cell{Text: note, Style: output.Faint})
			}
		}
		p.Findings(r.Risks)
		p.Linef(output.Bold, "Back to revision %d of %s in %s: %s.", r.To, r.Installation, r.Namespace, r.Diff.Tally())
	default:
		cluster.PrintOutcomes(p, r.Objects)
	}
}

func (r Rollback) printJSON(p *output.Page) {
	output.PrintJSON(struct {
		Rollback
		Diff compare.JSON `json:"diff"`
	}{r, r.Diff.JSON()}, p)
}

// Next rolls back after a dry run, and shows the rollout after a rollback.
func (r Rollback) Next(made followup.Call) followup.Step {
	switch {
	case !r.Changes():
		return followup.Step{}
	case r.DryRun:
		call := made.Keeping("discard", "force-conflicts", "take-ownership", "wait", "timeout")
		return followup.Step{Purpose: "To go back", Call: call.With("to", fmt.Sprint(r.To))}
	}
	step := cluster.Report{Objects: r.Objects}.Next(made)
	step.Call.Args = made.Args
	return step
}
