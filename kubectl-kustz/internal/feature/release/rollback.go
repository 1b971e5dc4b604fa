package release

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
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
	masked := secret.Redact(secrets.Freeze(), r.Diff).Report()
	for _, object := range masked.Objects {
		if fields := credentialsIn(object); fields != nil {
			r.Risks.Add(diag.Warnf(diag.Origin{}, "%s goes back to an old value of %s", object.Object,
				strings.Join(fields, ", ")).Under("old-credential", "").
				Fix("if that has been revoked, apply the old image with today's files instead"))
		}
	}
	for _, job := range plan.JobsSince() {
		r.Risks.Add(diag.Warnf(diag.Origin{}, "%s has changed since revision %d, and what it did is not undone",
			job, r.To).Under("job-not-undone", "").Fix("check that the old version can work with today's data"))
	}
	return r
}

// credentialsIn lists the changed fields of a masked object that are in a Secret, or differ only in what is masked.
func credentialsIn(object objectdiff.Object) (fields []string) {
	for _, field := range object.Fields {
		isData := strings.HasPrefix(object.Object, "Secret/") && manifest.Within(field.Field, "data")
		if field.Change == values.Changed && (isData || secret.Hidden(field.To) && values.Equal(field.From, field.To)) {
			fields = append(fields, manifest.ShortField(field.Display.Name))
		}
	}
	return fields
}

// Changes reports whether the rollback has anything to do.
func (r Rollback) Changes() bool {
	return slices.ContainsFunc(r.Objects, func(o cluster.Outcome) bool {
		return o.Action != cluster.Unchanged && o.Action != cluster.Kept
	})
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
