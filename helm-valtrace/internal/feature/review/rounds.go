package review

import (
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/output"
	report "kustz-valtrace/shared/review"
)

// round is one review of the touched apps. Its first three lists go together.
type round struct {
	pairs   []change.Pair
	gaps    []change.BuiltGaps
	answers []session.Answer[report.App]
	notes   []string
}

// askTouched reviews the touched apps. If one deletes a Namespace or a CRD, it starts again with its whole cluster.
// It does the same for a refusal that other apps may have to wait for.
func (q Question) askTouched(ctx context.Context, c *change.Change) (round, error) {
	sweeps, refusals := map[string][]deploy.Sweep{}, map[*deploy.App]deploy.Reason{}
	for {
		c.Foresee(sweeps, refusals)
		r, err := q.askRound(ctx, c)
		if err != nil || len(c.Pairs) == 1 {
			return r.withoutBystanders(), err
		}
		if isSwept, isRefused := r.addSweeps(sweeps), r.addRefusals(refusals); !isSwept && !isRefused {
			return r.withoutBystanders(), nil
		}
	}
}

func (q Question) askRound(ctx context.Context, c *change.Change) (r round, err error) {
	var targets []target.Target
	for _, pair := range c.Pairs {
		if pair.IsTouched || len(pair.Fate.Sweeps) > 0 {
			targets, r.pairs = append(targets, pair.Target()), append(r.pairs, pair)
		}
	}
	r.gaps = make([]change.BuiltGaps, len(targets))
	r.answers, err = session.AskAll(ctx, c.After, targets, "Reviewing the apps",
		func(ctx context.Context, job *session.Job) (report.App, error) {
			i := slices.IndexFunc(targets, func(t target.Target) bool {
				return t.ID == job.Target.ID && t.IsRelease() == job.Target.IsRelease()
			})
			return q.askPinned(ctx, job, c, r.pairs[i], &r.gaps[i])
		})
	return r, err
}

// addSweeps reports whether the round has found a new one. An app whose cluster is not known shares it with no other.
func (r round) addSweeps(sweeps map[string][]deploy.Sweep) (isNew bool) {
	for i, answer := range r.answers {
		old := r.pairs[i].Fate.Old
		for _, sweep := range answer.Report.Report().Sweeps {
			isSame := func(known deploy.Sweep) bool { return known.Object == sweep.Object }
			if old.Object != nil && !slices.ContainsFunc(sweeps[old.Where()], isSame) {
				sweeps[old.Where()], isNew = append(sweeps[old.Where()], sweep), true
			}
		}
	}
	return isNew
}

// addRefusals reports whether the round has found another of Flux's Kustomizations that stops at its dry run.
func (r round) addRefusals(refusals map[*deploy.App]deploy.Reason) (isNew bool) {
	for i, answer := range r.answers {
		pair, objects := r.pairs[i], answer.Report.Report().Objects
		j := slices.IndexFunc(objects, func(object objectdiff.Object) bool { return object.Outcome == deploy.Refused })
		if j < 0 || pair.To == nil || pair.To.Deploy == nil || pair.Fate.New.Tool != deploy.Flux {
			continue
		}
		if !refusals[pair.To.Deploy].IsSet() {
			refusals[pair.To.Deploy], isNew = deploy.Reason{Text: objects[j].Object + " is refused"}, len(r.pairs) > 1
		}
	}
	return isNew
}

// withoutBystanders drops the apps that were asked only for a sweep, and that lose nothing to it or cannot tell.
func (r round) withoutBystanders() (kept round) {
	unknown := 0
	for i, answer := range r.answers {
		switch app := answer.Report.Report(); {
		case r.pairs[i].IsTouched:
		case answer.Err != nil || app.Failed:
			unknown++
			continue
		case len(app.Objects) == 0:
			continue
		default:
			r.gaps[i] = change.BuiltGaps{}
		}
		kept.pairs, kept.gaps = append(kept.pairs, r.pairs[i]), append(kept.gaps, r.gaps[i])
		kept.answers = append(kept.answers, answer)
	}
	if unknown > 0 {
		const note = "A Namespace, a CRD or a version of one goes, which may also affect %s that cannot be rendered here."
		kept.notes = []string{fmt.Sprintf(note, output.Count(unknown, "app"))}
	}
	return kept
}

// tellFate adds what no object of an app shows.
func (q Question) tellFate(app *report.App, pair change.Pair) {
	fate := pair.Fate
	if pair.Resumes() {
		app.Notes = append(app.Notes,
			"Its suspension ends, so all that was merged meanwhile is deployed too. This report does not show that.")
	}
	if app.Failed && fate.Teardown.IsSet() && !fate.IsRemoved && !slices.Contains(q.Disabled, risk.AppRecreated) {
		app.Findings.Add(diag.Warnf(fate.Teardown.Origin, "the app's objects are deleted, because %s", fate.Teardown.Text).
			Under(risk.AppRecreated, "").Fix("%s", fate.Teardown.Fix))
	}
}
