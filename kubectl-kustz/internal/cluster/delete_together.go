package cluster

import (
	"context"
	"maps"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// This file serves a run that deletes several apps. Its plans look ahead to when all of them are gone. Each deletion
// then goes by what is there at its turn, so what a later app still has or uses is left for Sweep.

// PlanDeletions is PlanDeletion for each of the apps.
func (c *Client) PlanDeletions(ctx context.Context, apps []Installation, options Options) ([]*Deletion, error) {
	gone := lists.Set(apps, func(app Installation) string { return uidOf(app.inventory) })
	deletions := lists.Map(apps, func(app Installation) *Deletion { return &Deletion{app: app} })
	for range 2 { // the first round finds what goes, and the second what only that has used
		options.gone = maps.Clone(gone)
		err := parallel(ctx, deletions, func(d *Deletion) error {
			planned, err := c.PlanDeletion(ctx, d.app, options)
			if err == nil {
				*d = *planned
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, d := range deletions {
			maps.Copy(gone, lists.Set(slices.Concat(d.plan.staleUsers(), d.dependents), (*Stale).uid))
		}
	}
	clear(options.gone) // the plans share it, and are done with looking ahead
	return deletions, nil
}

// KeptWorkload names a workload of the app that stays, with the reason, or is "".
func (d *Deletion) KeptWorkload() string {
	for _, s := range d.plan.Stale {
		if s.Keep != "" && !s.released && ready.RunsPods(s.ID) && !isEnding(s.Live) {
			return s.ID.String() + " stays (" + s.Keep + ")"
		}
	}
	return ""
}

func (p *Plan) isAmongMany() bool { return p.gone != nil }

// RequireEnd is for an app that needs others, which may go only after the last of its pods.
func (d *Deletion) RequireEnd() { d.plan.mustEnd = true }

// awaitEnd fails while the inventory still lists the workloads, so that the next run waits again.
func (d *Deletion) awaitEnd(ctx context.Context) error {
	p := d.plan
	ending := lists.Filter(p.Stale, func(s *Stale) bool { return isEnding(s.Live) && p.signed(s.Live) })
	left, err := d.awaitGone(ctx, slices.Concat(p.staleUsers(), ending, d.dependents))
	if left != nil {
		return failure(ruleRollout, "%s is not gone in time, and may still need other apps", left.ID).
			Fix("see what holds it, or give it a longer --timeout")
	}
	if err == nil {
		p.Stale = slices.DeleteFunc(p.Stale, func(s *Stale) bool { return slices.Contains(ending, s) })
	}
	return err
}

// Sweep deletes what the preview has shown as deleted, and an earlier Run had to keep for another app.
// It returns that run's report, brought up to date.
func (c *Client) Sweep(ctx context.Context, preview, earlier DeleteReport, options Options) (DeleteReport, error) {
	shown := preview.deleted()
	if !slices.ContainsFunc(earlier.Objects, func(o Outcome) bool { return o.Action == Kept && shown[o.id] }) {
		return earlier, nil
	}
	app, err := c.Find(ctx, earlier.Installation, false)
	if NotInstalled(err) {
		return earlier, nil
	}
	var d *Deletion
	if err == nil {
		d, err = c.PlanDeletion(ctx, app, options)
	}
	if err != nil {
		return earlier, err
	}
	for _, s := range d.plan.doomed() {
		if !shown[s.ID] {
			s.Keep = "it was not among what this run has shown"
		}
	}
	later, err := d.Run(ctx)
	for i, outcome := range earlier.Objects {
		j := slices.IndexFunc(later.Objects, func(o Outcome) bool { return o.id == outcome.id })
		if j >= 0 && shown[outcome.id] {
			earlier.Objects[i] = later.Objects[j]
		}
	}
	return earlier, err
}

func (r DeleteReport) deleted() map[manifest.ID]bool {
	ids := map[manifest.ID]bool{}
	for _, outcome := range r.Objects {
		ids[outcome.id] = outcome.Action == Deleted
	}
	return ids
}

// Without leaves out the objects that the app keeps only because they are another's, which deletes them.
func (r DeleteReport) Without(others []DeleteReport) DeleteReport {
	for _, other := range others {
		deleted := other.deleted()
		isTheirs := func(o Outcome) bool { return o.Action == Kept && deleted[o.id] }
		r.Objects = slices.DeleteFunc(slices.Clone(r.Objects), isTheirs)
	}
	return r
}
