package monorepo

import (
	"context"
	"sync/atomic"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// Plans is what applying each app of a run would do.
type Plans struct {
	apps Apps
	// plans has one for each app. It is nil for a broken one.
	plans   []*cluster.Plan
	client  *cluster.Client
	options cluster.Options
	// holders names an app for each object of the run.
	holders map[manifest.ID]string
	// changes holds the config whose data the run changes.
	changes cluster.ConfigChanges
	// kinds holds those that each app defines. deferred holds, for each app, the objects that wait for such a kind.
	kinds    map[*App][]manifest.ID
	deferred [][]manifest.Object
}

// Plan dry-runs every app that is not broken, and changes nothing. What the cluster refuses goes to that app's
// findings. The error is for an interruption, or for a cluster that does not answer.
func Plan(ctx context.Context, client *cluster.Client, apps Apps, options cluster.Options) (*Plans, error) {
	kinds := map[*App][]manifest.ID{}
	for _, app := range apps {
		if !app.Broken() {
			kinds[app] = definedKinds(app.Objects)
			options.Peers = append(options.Peers, app.Project)
		}
	}
	p := &Plans{apps: apps, plans: make([]*cluster.Plan, len(apps)), client: client, options: options}
	p.kinds, p.deferred = kinds, make([][]manifest.Object, len(apps))
	err := apps.ask(ctx, func(i int, app *App) error {
		var objects []manifest.Object
		objects, p.deferred[i] = p.splitDeferred(ctx, app)
		plan, err := client.Plan(ctx, app.Project, objects, options)
		if err == nil {
			p.plans[i] = plan
		}
		return err
	})
	p.holders, p.changes = map[manifest.ID]string{}, cluster.ConfigChanges{}
	for i, plan := range p.plans {
		if plan != nil {
			plan.AddConfigChanges(p.changes)
			for _, id := range plan.Writes() {
				p.holders[id] = apps[i].ID
			}
		}
	}
	for _, plan := range p.plans {
		if plan != nil {
			plan.KeepMoved(p.holders)
			plan.Expect(p.changes)
		}
	}
	return p, err
}

// ask is Each for requests. Once the cluster is out of reach it starts no more, since each would wait for a timeout.
func (apps Apps) ask(ctx context.Context, work func(i int, app *App) error) error {
	var unreachable atomic.Pointer[diag.List]
	err := apps.Each(ctx, func(i int, app *App) error {
		if unreachable.Load() != nil {
			return nil //nolint:nilerr // the first such error is returned below
		}
		err := work(i, app)
		if cluster.Unreachable(err) {
			unreachable.CompareAndSwap(nil, new(diag.From(err)))
		}
		return err
	})
	if findings := unreachable.Load(); findings != nil {
		return *findings
	}
	return err
}
