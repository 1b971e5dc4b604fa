package session

import (
	"cmp"
	"context"

	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/shared/diag"
)

// Store connects to the cluster, once in a run. The job learns the secrets of each release that it reads.
func (j *Job) Store(ctx context.Context) (*release.Store, error) {
	e := j.Engine(ctx, j.Target)
	store, err := j.stores.Get(e.Version(), func() (*release.Store, error) { return release.Open(j.Settings, e) })
	if err != nil {
		return nil, err
	}
	return store.For(cmp.Or(j.Target.StorageNamespace, j.Target.Namespace), j.Secrets), nil
}

// History finds the target's release.
func (j *Job) History(ctx context.Context) (*release.History, error) {
	if j.Target.Templated {
		const message = "%s is deployed through helm template, so the cluster holds no Helm release of it"
		return nil, diag.Errorf(j.Target.Origin, message, j.Target.ID).Fix("trace and blame show what it is given")
	}
	store, err := j.Store(ctx)
	if err != nil {
		return nil, err
	}
	defer j.Busy("Reading release " + j.Target.Name + " in context " + store.Context)()
	return store.History(ctx, j.Target.Name)
}

// Cluster finds out what the cluster serves, so that its objects can be read.
func (j *Job) Cluster(ctx context.Context) (*live.Cluster, error) {
	store, err := j.Store(ctx)
	if err != nil {
		return nil, err
	}
	defer j.Busy("Reading the APIs of context " + store.Context)()
	cluster, err := live.Discover(ctx, store.Server)
	if err != nil {
		return nil, diag.Errorf(diag.Origin{}, "cannot read the APIs of context %s: %v", store.Context, err).
			Fix("check that kubectl api-resources works there")
	}
	return cluster, nil
}
