package monorepo

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// An app may need another for its CustomResourceDefinitions. Until that is applied, the server can say nothing of
// the objects of those kinds, so they stay out of the first plan.

// splitDeferred parts an app's objects into those that can be planned now, and those whose kind is yet to come.
func (p *Plans) splitDeferred(ctx context.Context, app *App) (now, deferred []manifest.Object) {
	defined := lists.FlatMap(app.prerequisites(), func(needed *App) []manifest.ID { return p.kinds[needed] })
	return lists.Partition(app.Objects, func(object manifest.Object) bool {
		id := object.ID()
		return !slices.Contains(defined, manifest.ID{Group: id.Group, Kind: id.Kind}) || !p.lacksKind(ctx, object)
	})
}

// definedKinds lists the kinds that some objects define, as IDs without a name.
func definedKinds(objects []manifest.Object) (kinds []manifest.ID) {
	for _, object := range objects {
		if object.ID().Kind == "CustomResourceDefinition" {
			kinds = append(kinds, manifest.ID{Group: object.Text("spec", "group"), Kind: object.Text("spec", "names", "kind")})
		}
	}
	return kinds
}

// lacksKind leaves an error to the plan, which meets it again.
func (p *Plans) lacksKind(ctx context.Context, object manifest.Object) bool {
	kind, err := p.client.LookUp(ctx, object.Text("apiVersion"), object.ID().Kind)
	return kind == nil && err == nil
}

// awaitKinds gives the server's discovery a moment to catch up with the definitions. The plan reports what it lacks.
func (p *Plans) awaitKinds(ctx context.Context, objects []manifest.Object) {
	_ = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 10*time.Second, true, func(context.Context) (bool, error) {
		for _, object := range objects {
			p.client.Forget(object.Text("apiVersion"))
		}
		return !slices.ContainsFunc(objects, func(object manifest.Object) bool { return p.lacksKind(ctx, object) }), nil
	})
}

// outcomes is what an app's plan will do, with the objects that it leaves for later.
func (p *Plans) outcomes(i int) []cluster.Outcome {
	outcomes := p.plans[i].Outcomes()
	for _, object := range p.deferred[i] {
		outcomes = append(outcomes, cluster.Outcome{
			Object: object.ID().String(), Namespace: object.ID().Namespace, Action: cluster.Created,
			Reason: "no dry run: an app that this one needs defines its kind",
		})
	}
	return outcomes
}
