package cluster

import (
	"context"
	"errors"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
)

// lock waits for any other run. It then makes the plan again, which may not delete more than the user has seen.
func (d *Deletion) lock(ctx context.Context) error {
	shown := d.plan
	for {
		if err := d.plan.lock(ctx, func(*history.Index) {}); !errors.Is(err, history.ErrOvertaken) {
			return err
		}
		p := &Plan{request: shown.request, Namespace: shown.Namespace, Options: shown.Options}
		if err := p.awaitLock(ctx); err != nil {
			return err
		}
		if err := p.readInventory(ctx); err != nil {
			return err
		}
		if d.app.inventory = p.installed; p.installed == nil { // the other run was a delete too
			d.plan = p
			return nil
		}
		fresh, err := planDeletion(ctx, d.app, p.Options, p.request)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(fresh.plan.doomed(), func(s *Stale) bool { return !shown.isToBePruned(s.ID) }) {
			return failure(ruleOvertaken, "another run has added to %s meanwhile", d.app).
				Fix("run the command again, to see what would go now")
		}
		*d = *fresh
	}
}

// end follows the deletion of the objects, however that went. It removes the history and frees the lock.
func (d *Deletion) end(ctx context.Context, err error) error {
	p := d.plan
	var removed []int
	index, _ := p.journal.Index() // the plan has read it
	if err == nil {
		removed, err = p.forget(ctx, index.Revisions)
	}
	if err == nil {
		err = d.removeEmptyInventory(ctx)
	}
	if d.isGone { // it owns the revisions, so the cluster deletes any that are left
		p.journal.Abandon()
		return err
	}
	for _, r := range index.Revisions {
		if err == nil && !slices.Contains(removed, r.Number) {
			d.keptRevisions = append(d.keptRevisions, Outcome{
				Object: "Secret/" + p.journal.PartName(r.Number, 0), Namespace: p.Namespace, Action: Kept,
				Reason: "you may not delete it, so it goes with the inventory",
			})
		}
	}
	return p.unlock(ctx, err, func(index *history.Index) { index.Forget(removed) })
}
