package review

import (
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	report "kustz-valtrace/shared/review"
)

// followMoves finds the objects that pass from one app of Flux or Argo CD to another in its cluster. Each is compared
// with its old self in the app that takes it, and is neither removed nor added.
func (q Question) followMoves(
	ctx context.Context, job *session.Job, c *change.Change, pair change.Pair, builds *report.Builds,
) (notes []string) {
	before, after := q.build(ctx, pair.From).Objects, q.build(ctx, pair.To).Objects
	gone, come := except(before, after), except(after, before)
	if tool := deploy.Tool(job.Target.Tool); tool != deploy.Flux && tool != deploy.ArgoCD || len(gone)+len(come) == 0 {
		return nil
	}
	builds.Fate.Known = map[manifest.ID]deploy.Verdict{}
	for _, other := range c.Neighbours(pair) {
		old, now := q.build(ctx, other.From), q.build(ctx, other.To)
		if old.Err != nil || now.Err != nil {
			continue
		}
		if other.Fate.New.Namespace != pair.Fate.New.Namespace || other.Fate.Old.Namespace != pair.Fate.Old.Namespace {
			old.Objects, now.Objects = lists.Filter(old.Objects, isPlaced), lists.Filter(now.Objects, isPlaced)
		}
		if left := among(gone, except(now.Objects, old.Objects)); len(left) > 0 {
			builds.From.Objects = except(builds.From.Objects, left)
			notes = append(notes, fmt.Sprintf("%s takes over %s.", other.To.ID, output.Count(len(left), "object")))
		}
		if arrived := among(except(old.Objects, now.Objects), come); len(arrived) > 0 {
			builds.Arrived, come = append(builds.Arrived, arrived...), except(come, arrived)
			for _, object := range arrived {
				builds.Fate.Known[object.ID()] = other.Fate.HandOver(object.Manifest(), builds.Fate.New)
			}
			job.Secrets.Add(slices.Concat(other.From.Secrets, old.Secrets)...)
		}
	}
	return notes
}

// isPlaced is false for an object that takes the namespace of its app.
func isPlaced(object kustomize.Object) bool {
	return object.ID().Namespace != "" || manifest.IsClusterWide(object.ID())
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
