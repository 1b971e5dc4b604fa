package cluster

import (
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// mayBeBlocked reports whether a rollback restores a StatefulSet that has a pod which is not ready.
func (p *Plan) mayBeBlocked(s *Step) bool {
	return p.rollback != nil && !s.staysTheirs && ready.UpdatesInOrder(s.Result) &&
		s.Live.Int("status", "readyReplicas") < s.Live.Int("status", "replicas")
}

func (p *Plan) unblockNote(s *Step) string {
	if !p.mayBeBlocked(s) {
		return ""
	}
	return "deletes its outdated pods that are not ready"
}

// unblock ends a rollback's writes. It deletes the pods for which a StatefulSet would wait for ever.
func (p *Plan) unblock(ctx context.Context) error {
	return parallel(ctx, lists.Filter(p.Steps, p.mayBeBlocked), func(s *Step) error {
		blockers, err := p.blockersOf(ctx, s)
		for _, pod := range blockers {
			if err := p.confirmLock(ctx); err != nil {
				return err
			}
			if err = p.remove(ctx, &Stale{ID: pod.ID(), Live: pod, kind: builtIn("", "v1", "pods")}, false); err != nil {
				break
			}
			p.tell(pod.ID().String() + ": deleted, because it was not ready and held up " + s.ID.String())
		}
		if !denied(err) {
			return p.client.explain(err, "replace the pods of "+s.ID.String())
		}
		p.client.warn(warning(ruleRollout, "%s waits for any pod that is not ready, and you may not delete that",
			s.ID).Fix("ask for list and delete on pods, and run the command again"))
		return nil
	})
}

// blockersOf waits until the controller has seen the write. Before that, it would make the same pod again.
func (p *Plan) blockersOf(ctx context.Context, s *Step) (blockers []manifest.Object, err error) {
	_, err = p.client.poll(ctx, p.Timeout, func(ctx context.Context) (bool, error) {
		live, err := p.client.Get(ctx, s.kind, s.ID.Namespace, s.ID.Name)
		if err != nil {
			return false, err
		}
		pods, err := p.client.podsOf(ctx, live)
		blockers = ready.Blockers(live, pods)
		return ready.IsObserved(live) || len(slices.DeleteFunc(pods, ready.IsPodSettled)) == 0, err
	})
	return blockers, err
}
