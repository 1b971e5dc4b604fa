package monorepo

import (
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workers"
)

// turn is one app's place in an apply.
type turn struct {
	app *App
	// follows holds the turns that must have been applied before this one starts, and needs those that must be ready.
	follows, needs []*turn
	// isOutdated says that the plan no longer holds by then.
	isOutdated bool
	// repeats holds the steps that create what an earlier app creates too, perhaps at the same time.
	repeats        []int
	applied, ready *milestone
}

// milestone is settled once: it is reached, or it never will be.
type milestone struct {
	settled chan struct{}
	reached bool
}

func newMilestone() *milestone { return &milestone{settled: make(chan struct{})} }

func (m *milestone) settle(reached bool) {
	select {
	case <-m.settled:
	default:
		m.reached = reached
		close(m.settled)
	}
}

func (m *milestone) await(ctx context.Context) bool {
	select {
	case <-m.settled:
		return m.reached
	case <-ctx.Done():
		return false
	}
}

// schedule has each app wait only for earlier ones. If none needs another, the order of their folders is all that
// says what comes first, and they go one by one.
func (p *Plans) schedule() []*turn {
	var turns []*turn
	oneByOne := !p.apps.haveNeeds()
	// writers holds the turn that changes an object, for the others that have it or read it.
	writers, created := map[manifest.ID]*turn{}, map[manifest.ID]bool{}
	for i, app := range p.apps {
		t := &turn{app: app, isOutdated: app.needs != nil, applied: newMilestone(), ready: newMilestone()}
		t.needs = lists.Map(app.needs, func(n need) *turn { return turns[slices.Index(p.apps, n.app)] })
		if oneByOne && i > 0 {
			t.follows = append(t.follows, turns[i-1])
		}
		writes := p.plans[i].Writes()
		for _, id := range slices.Concat(writes, p.plans[i].Expected) {
			if writers[id] != nil {
				t.follows, t.isOutdated = append(t.follows, writers[id]), true
			}
		}
		for j, outcome := range p.plans[i].Outcomes()[:len(writes)] {
			switch id := writes[j]; {
			case writers[id] != nil, !oneByOne && outcome.Action == cluster.Unchanged:
			case oneByOne || outcome.Action != cluster.Created || !p.createsAlike(id):
				writers[id] = t
			case created[id]:
				t.repeats = append(t.repeats, j)
			default:
				created[id] = true
			}
		}
		turns = append(turns, t)
	}
	return turns
}

// createsAlike reports whether the apps that create an object agree on it, so that none need wait for another.
// An app that only names a namespace would take away the labels that another gives it.
func (p *Plans) createsAlike(id manifest.ID) bool {
	if id.Kind != "Namespace" {
		return p.changes[id] == nil // or else it restarts pods
	}
	describes := map[bool]bool{}
	for i, app := range p.apps {
		if slices.Contains(p.plans[i].Writes(), id) {
			describes[slices.ContainsFunc(app.Objects, func(object manifest.Object) bool { return object.ID() == id })] = true
		}
	}
	return len(describes) == 1
}

// run takes each app's turn, side by side where the schedule lets it. An app that fails holds back only those that
// wait for it. An app that others need is followed until it is ready.
func (p *Plans) run(ctx context.Context, apply func(ctx context.Context, i int, t *turn) error) error {
	// Every turn has a worker, most of which only wait. So few of them write at a time.
	ctx = workers.WithLimit(ctx, len(p.apps)*workers.NetworkLimit())
	writing := make(chan struct{}, workers.NetworkLimit())
	results := make([]diag.List, len(p.apps))
	interrupted := workers.Each(ctx, p.schedule(), func(i int, t *turn) {
		defer t.applied.settle(false)
		defer t.ready.settle(false)
		if isDue, why := t.await(ctx); !isDue {
			results[i] = t.app.own(why)
			return
		}
		writing <- struct{}{}
		err := workers.Recover(func() error { return apply(ctx, i, t) })
		<-writing
		t.applied.settle(err == nil)
		if err == nil && len(p.apps.needing(t.app)) > 0 {
			err = p.plans[i].Wait(ctx, p.options.Timeout, p.plans[i].News)
		}
		t.ready.settle(err == nil)
		results[i] = t.app.own(err)
	})
	if findings := slices.Concat(results...); findings != nil {
		return findings
	}
	return interrupted
}

// await says why not if the reason is an entry of needs. The errors of the other apps say the rest.
func (t *turn) await(ctx context.Context) (isDue bool, why error) {
	for i, needed := range t.needs {
		switch {
		case needed.ready.await(ctx):
		case ctx.Err() != nil:
			return false, nil //nolint:nilerr // the run reports its own interruption
		default:
			return false, t.app.needs[i].entry.Errorf(ruleNeeds, "%s was not applied, because %s is not ready",
				t.app.ID, needed.app.ID).Fix("put that right, or give it a longer --timeout, and apply again")
		}
	}
	failed := slices.ContainsFunc(t.follows, func(earlier *turn) bool { return !earlier.applied.await(ctx) })
	return !failed && ctx.Err() == nil, nil
}
