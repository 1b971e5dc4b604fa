package diff

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

// FleetQuestion asks for a summary of every release in the cluster.
type FleetQuestion struct {
	KeyFilter
	Selector string
	// WithKeys lists each release's own keys even if the filter is empty, as JSON does.
	WithKeys bool
}

// AskAll reads each release in a job of its own, so that its secrets mask no other's values.
// It also returns a warning for each that is corrupt.
func (q FleetQuestion) AskAll(ctx context.Context, r *session.Runner) (FleetReport, diag.List, error) {
	fleet := FleetReport{Releases: []FleetRelease{}, Narrowed: q.narrows()}
	var targets []target.Target
	refs := map[string]release.Ref{}
	listing := session.Ask(ctx, r, target.Target{}, func(ctx context.Context, job *session.Job) (struct{}, error) {
		listed, err := q.list(ctx, job)
		for _, ref := range listed {
			t := target.Target{ID: ref.Namespace + "/" + ref.Name, Name: ref.Name, Namespace: ref.Namespace}
			targets, refs[t.ID] = append(targets, t), ref
		}
		return struct{}{}, err
	})
	if listing.Err != nil {
		return fleet, nil, listing.Err
	}
	// A broken connection would fail every release alike, so the first such fault ends the work.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	answers, err := session.AskAll(ctx, r, targets, "Reading the releases",
		func(ctx context.Context, job *session.Job) (FleetRelease, error) {
			one, err := q.sumUp(ctx, job, refs[job.Target.ID])
			if err != nil {
				stop(job.Masked(err))
			}
			return one, err
		})
	var warnings diag.List
	for _, answer := range answers {
		if answer.Err != nil {
			return fleet, nil, answer.Err
		}
		fleet.Releases, warnings = append(fleet.Releases, answer.Report.Report()), append(warnings, answer.Warnings...)
	}
	return fleet, warnings, err
}

func (q FleetQuestion) list(ctx context.Context, job *session.Job) ([]release.Ref, error) {
	selector, err := labels.Parse(q.Selector)
	if err != nil {
		return nil, diag.Errorf(diag.Origin{}, "cannot read --selector: %v", err).Fix("write it as team=shop,tier!=test")
	}
	store, err := job.Store(ctx)
	if err != nil {
		return nil, err
	}
	defer job.Busy("Listing the releases in context " + store.Context)()
	refs, err := store.Latest(ctx, "")
	// Not on the server, where an old revision could match in place of the latest.
	return slices.DeleteFunc(refs, func(ref release.Ref) bool { return !selector.Matches(ref.Labels) }), err
}

func (q FleetQuestion) sumUp(ctx context.Context, job *session.Job, ref release.Ref) (FleetRelease, error) {
	one := FleetRelease{Counts: map[release.Status]int{}, Keys: []release.Key{}}
	store, err := job.Store(ctx)
	if err != nil {
		return one, err
	}
	deployed, err := store.Get(ctx, ref)
	if release.IsCorrupt(err) {
		one.Summary = release.Summary{Name: ref.Name, Namespace: ref.Namespace, Revision: ref.Revision, Status: ref.Status}
		one.Error = err.Error()
		warning := diag.From(err)[0]
		warning.Severity = diag.Warning
		job.Warn(warning)
		return one, nil
	}
	if err != nil {
		return one, err
	}
	defaults := deployed.Stored()
	keys := q.apply(deployed.Keys(defaults, deployed.Rendered()))
	one.Summary, one.Counts, one.MaybeReused = deployed.Summary(), release.CountStatuses(keys), defaults.Doubtful
	for _, key := range keys {
		if q.narrows() || q.WithKeys && key.Status != release.Default {
			one.Keys = append(one.Keys, key)
		}
	}
	return one, nil
}
