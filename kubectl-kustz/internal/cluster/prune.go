package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/cluster/reference"
	"kustz-valtrace/shared/kube/client"
)

// PruneNow ends an apply that AwaitsRollout.
func (p *Plan) PruneNow(ctx context.Context) ([]Outcome, error) {
	var err error
	if len(p.doomed()) > 0 {
		err = p.lockedAgain(ctx, func() error {
			p.AwaitsRollout = false
			return p.finish(ctx, p.prune(ctx))
		})
	}
	return p.progress(), err
}

// prune deletes the stale objects that nothing keeps.
func (p *Plan) prune(ctx context.Context) error {
	if err := p.inspectAgain(ctx); err != nil {
		return err
	}
	// Since the plan was made, a CronJob may have started a Job from its old template.
	p.keepUsed(ctx)
	// Config goes after its users, so that a prune that stops midway breaks none of them.
	if err := p.removeAll(ctx, slices.Concat(p.staleUsers(), p.candidates())); err != nil {
		return err
	}
	return p.writeInventory(ctx, false)
}

// staleUsers lists the objects about to be pruned that nothing refers to.
func (p *Plan) staleUsers() []*Stale {
	return slices.DeleteFunc(p.doomed(), func(s *Stale) bool { return reference.Tracked(s.ID) })
}

// checkPrune dry-runs the deletions.
func (p *Plan) checkPrune(ctx context.Context) error {
	return parallel(ctx, p.Stale, func(s *Stale) error {
		if !p.Prune || s.Keep != "" {
			return nil
		}
		return p.client.explain(p.remove(ctx, s, true), "prune "+s.ID.String())
	})
}

func (p *Plan) removeAll(ctx context.Context, stale []*Stale) error {
	if err := ctx.Err(); err != nil {
		return p.client.explain(err, "prune")
	}
	for _, s := range stale {
		if err := p.confirmLock(ctx); err != nil {
			return err
		}
		err := p.remove(ctx, s, false)
		p.results[s.ID] = err
		if err != nil {
			return p.client.explain(err, "prune "+s.ID.String())
		}
		// A finalizer can hold an object for any time, and until it is gone it stays in the inventory.
		left, err := p.client.Get(ctx, s.kind, s.ID.Namespace, s.ID.Name)
		s.released = err == nil && uidOf(left) != uidOf(s.Live)
	}
	return nil
}

// remove deletes the very object that was inspected, and not a new one of its name.
func (p *Plan) remove(ctx context.Context, s *Stale, dryRun bool) error {
	options := metav1.DeleteOptions{
		DryRun:            dryRunOption(dryRun),
		Preconditions:     metav1.NewUIDPreconditions(s.Live.Text("metadata", "uid")),
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	return client.IgnoreNotFound(client.WithRetries(ctx, func() error {
		return p.client.In(s.kind, s.ID.Namespace).Delete(ctx, s.ID.Name, options)
	}))
}
