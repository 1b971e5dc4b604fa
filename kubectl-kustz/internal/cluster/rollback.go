package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
)

// rollback is the way from the latest revision back to an earlier one.
type rollback struct {
	from, to history.Revision
	// newer is the newest content that can be read.
	newer history.Content
}

// History reads an installation's revisions. It needs no right to Secrets.
func (i Installation) History() (history.Index, error) { return history.IndexOf(i.inventory) }

// PlanRollback is Plan for the objects of a revision, of which 0 is the last good one. It prunes what has come since.
// secrets learns those of both revisions.
func (c *Client) PlanRollback(
	ctx context.Context, app Installation, number int, options Options, secrets *secret.Collector,
) (*Plan, error) {
	options.Prune = true
	p := &Plan{Options: options, Namespace: app.Namespace, request: c.requestFor(app, secrets)}
	index, err := p.settledHistory(ctx, app)
	if err != nil {
		return nil, err
	}
	to, err := target(app, index, number)
	if err != nil {
		return nil, err
	}
	p.rollback = &rollback{from: index.Latest(), to: *to}
	err = together(ctx,
		func() (err error) {
			p.content, err = p.journal.Load(ctx, *to)
			return p.explainHistory(err, fmt.Sprint("read revision ", to.Number))
		},
		func() error {
			p.rollback.newer = p.newestContent(ctx, index)
			return nil
		})
	if err != nil {
		return nil, err
	}
	p.Teach(secrets)
	return p, p.make(ctx)
}

// settledHistory waits for a run that is at work, or the user would agree to undo only a part of what that does.
func (p *Plan) settledHistory(ctx context.Context, app Installation) (history.Index, error) {
	p.journal.See(app.inventory)
	seen, err := p.journal.Index()
	if err != nil || !p.Applies || !p.journal.IsLocked() {
		return seen, err
	}
	if err := p.awaitLock(ctx); err != nil {
		return seen, err
	}
	index, _ := p.journal.Index() // awaitLock has read it
	if index.Latest().Number != seen.Latest().Number {
		return index, p.replaced(index)
	}
	return index, nil
}

// Teach tells a collector the secrets of the revisions between which a rollback goes.
func (p *Plan) Teach(secrets *secret.Collector) {
	secrets.Publish(p.owner.app(), p.Namespace)
	for _, content := range []history.Content{p.content, p.rollback.newer} {
		secrets.Add(content.Hidden...)
		for _, object := range content.Objects {
			secrets.LearnObject(object)
		}
	}
}

func (p *Plan) newestContent(ctx context.Context, index history.Index) history.Content {
	for _, r := range slices.Backward(index.Revisions) {
		r.Stored = r.Parts > 0 // a killed run may have stored it without saying so
		if content, err := p.journal.Load(ctx, r); err == nil {
			return content
		} else if ctx.Err() != nil || Unreachable(p.explainHistory(err, "")) {
			break
		}
	}
	return history.Content{}
}

func target(app Installation, index history.Index, number int) (*history.Revision, error) {
	found := index.Find(cmp.Or(number, index.LastGood()))
	finding := failure("history", "%s has no revision %d", app, number).
		Fix("kubectl kustz history lists its revisions, and --to chooses one")
	switch {
	case found != nil:
		return found, nil
	case index.Revisions == nil:
		finding.Message = app.String() + " has no history yet"
		finding.Fix("apply the files of an earlier commit; each apply from now on records a revision")
	case number == 0:
		finding.Message = fmt.Sprintf("%s has no good revision before %d", app, index.Latest().Number)
	}
	return nil, finding
}

// Restores is the revision that a rollback goes back to.
func (p *Plan) Restores() history.Revision { return p.rollback.to }

// limitRollback leaves alone what going back in time must not touch.
func (p *Plan) limitRollback() error {
	if p.rollback == nil {
		return nil
	}
	index, err := p.journal.Index()
	if err != nil || index.Latest().Number != p.rollback.from.Number {
		return cmp.Or(err, p.replaced(index))
	}
	p.source = installationOf(p.installed).source()
	isProtected := p.IsProtected()
	for _, s := range p.Steps {
		if isProtected {
			s.Desired.Map("metadata", "annotations")[protectAnnotation] = protectVersion
		}
		s.keepClaimSize()
	}
	keep, adopted := index.KeptSince(p.rollback.to.Number)
	for _, s := range p.doomed() {
		switch {
		case s.discarded:
		case runsOnce(s.Live):
			s.Keep = "a rollback neither runs nor deletes a job"
		case isAmong(s.ID, slices.Concat(p.content.Keep, keep)):
			s.keepUnlessDiscarded("the app lists it under keep")
		case isAmong(s.ID, adopted):
			s.keepUnlessDiscarded("it was there before the app took it over")
		case isAmong(s.ID, p.content.Left):
			s.keepUnlessDiscarded(fmt.Sprintf("revision %d did not prune it either", p.rollback.to.Number))
		}
	}
	return nil
}

// runsOnce reports whether an object is a Job, or a Pod that does the work of one.
func runsOnce(object manifest.Object) bool {
	id, restarts := object.ID(), cmp.Or(object.Text("spec", "restartPolicy"), "Always")
	return isJob(id) || id.Group == "" && id.Kind == "Pod" && restarts != "Always"
}

// IsProtected reports whether the installation was last applied with protect.
func (p *Plan) IsProtected() bool {
	return slices.ContainsFunc(p.Steps, func(s *Step) bool { return p.signed(s.Live) && IsProtected(s.Live) }) ||
		slices.ContainsFunc(p.doomed(), func(s *Stale) bool { return IsProtected(s.Live) })
}

// keepClaimSize spares the rollback the server's refusal to shrink a claim that has grown.
func (s *Step) keepClaimSize() {
	wanted, live := s.Desired.Map("spec", "resources", "requests"), s.Live.Map("spec", "resources", "requests")
	size, err := resource.ParseQuantity(live.Text("storage"))
	if s.ID.Kind != "PersistentVolumeClaim" || err != nil || wanted == nil {
		return
	}
	if old, err := resource.ParseQuantity(fmt.Sprint(wanted["storage"])); err == nil && old.Cmp(size) < 0 {
		wanted["storage"], s.note = live["storage"], "it keeps its size, because a claim cannot shrink"
	}
}

// JobsSince lists the Jobs that are new or different since the revision that a rollback restores.
func (p *Plan) JobsSince() (jobs []manifest.ID) {
	for _, job := range p.rollback.newer.Objects {
		isSame := func(old manifest.Object) bool { return equal(old, job) }
		if runsOnce(job) && !slices.ContainsFunc(p.content.Objects, isSame) {
			jobs = append(jobs, job.ID())
		}
	}
	return jobs
}

func (c *Client) noteFailure(p *Plan) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failures = lists.AppendNew(c.failures, p)
}

// Failures lists the plans whose writes, jobs or rollouts have failed so far, the last one first.
func (c *Client) Failures() []*Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	failures := slices.Clone(c.failures)
	slices.Reverse(failures)
	return failures
}

// Owner is APP or APP/ENV.
func (p *Plan) Owner() string { return string(p.owner) }

// PlanUndo is PlanRollback to the last good revision, for an apply that has failed and is still the latest.
func (p *Plan) PlanUndo(ctx context.Context, secrets *secret.Collector) (Installation, *Plan, error) {
	if p.revision == 0 {
		return Installation{}, nil, failure("history", "the history of %s lacks this apply", p.owner)
	}
	if err := p.readInventory(ctx); err != nil {
		return Installation{}, nil, err
	}
	app := installationOf(p.installed)
	if index, err := app.History(); err != nil || index.Latest().Number != p.revision {
		return app, nil, cmp.Or(err, p.replaced(index))
	}
	options := Options{Timeout: p.Timeout, TakeOwnership: p.TakeOwnership, AwaitsRollout: true, Applies: true}
	undo, err := p.client.PlanRollback(ctx, app, 0, options, secrets)
	return app, undo, err
}
