package review

import (
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/output"
	report "kustz-valtrace/shared/review"
)

// followMoves finds the objects that pass from one of Flux's apps to another in the same cluster. Each is compared
// with its old self in the app that takes it, and is neither removed nor added.
func (q Question) followMoves(
	ctx context.Context, job *session.Job, c *change.Change, pair change.Pair, builds *report.Builds,
) (notes []string) {
	before, after := q.build(ctx, pair.From).Objects, q.build(ctx, pair.To).Objects
	gone, come := except(before, after), except(after, before)
	if builds.Tool != risk.Flux || len(gone)+len(come) == 0 {
		return nil
	}
	for _, other := range c.Neighbours(pair) {
		old, now := q.build(ctx, other.From), q.build(ctx, other.To)
		if old.Err != nil || now.Err != nil {
			continue
		}
		if left := among(gone, except(now.Objects, old.Objects)); len(left) > 0 {
			builds.From.Objects = except(builds.From.Objects, left)
			const note = "%s takes over %s. If this app prunes before that one has applied the change, " +
				"Flux deletes them and makes them anew; prune: false during the move rules that out."
			notes = append(notes, fmt.Sprintf(note, other.To.ID, output.Count(len(left), "object")))
		}
		if arrived := among(except(old.Objects, now.Objects), come); len(arrived) > 0 {
			builds.Arrived, come = append(builds.Arrived, arrived...), except(come, arrived)
			job.Secrets.Add(slices.Concat(other.From.Secrets, old.Secrets)...)
		}
	}
	return notes
}

func among(objects, others []kustomize.Object) []kustomize.Object {
	return except(objects, except(objects, others))
}

func except(objects, others []kustomize.Object) []kustomize.Object {
	ids := map[manifest.ID]bool{}
	for _, other := range others {
		ids[other.ID()] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(object kustomize.Object) bool { return ids[object.ID()] })
}
