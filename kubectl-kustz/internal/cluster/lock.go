package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// A plan is made without the lock, and takes it only if no other run has had it since. The lock covers the writes and
// the jobs, and not the wait for the rollout, so a release that hangs never stands in the way of its remedy.

const ruleOvertaken = "overtaken"

// explainHistory is explain for the errors of a journal, of which some are findings already.
func (p *Plan) explainHistory(err error, doing string) error {
	if _, isFinding := errors.AsType[*diag.Finding](err); isFinding {
		return err
	} else if errors.Is(err, history.ErrOvertaken) {
		return failure(ruleOvertaken, "this run has stalled, and another has taken over %s", p.owner).
			Fix("kubectl kustz history shows what was applied")
	}
	return p.client.explain(err, doing)
}

// lock may return history.ErrOvertaken. A user who may not write the inventory goes on without the lock.
func (p *Plan) lock(ctx context.Context, edit func(*history.Index)) error {
	err := p.journal.Lock(ctx, p.client.user(ctx), edit)
	doing := "write the history in ConfigMap/" + p.owner.inventoryName()
	switch {
	case errors.Is(err, history.ErrOvertaken):
		return err
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err):
		p.revision = 0
		p.client.warn(warning("history", "this run takes no lock and records no revision: %s", whyNot(doing, err)).
			Fix("ask for the right to patch that ConfigMap"))
		return nil
	}
	return p.explainHistory(err, doing)
}

func (p *Plan) confirmLock(ctx context.Context) error {
	return p.explainHistory(p.journal.Confirm(ctx), "renew the lock")
}

// unlock returns the error with which the work has ended, or else its own.
func (p *Plan) unlock(ctx context.Context, ending error, edit func(*history.Index)) error {
	if Unreachable(ending) || ctx.Err() != nil { // one short try, since the lock ends by itself
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 750*time.Millisecond)
		defer cancel()
	}
	return cmp.Or(ending, p.explainHistory(p.journal.Unlock(ctx, edit), "record how the run has ended"))
}

func (p *Plan) awaitLock(ctx context.Context) error {
	err := p.journal.Await(ctx, p.Timeout, func(user string) {
		p.tell("waiting for a run by " + user + ", which is changing " + string(p.owner))
	})
	return p.explainHistory(err, "wait for the lock")
}

// begin takes the lock and opens a revision, as far as the apply needs them.
func (p *Plan) begin(ctx context.Context, force bool) (*record, error) {
	agreed := p.Overwrites()
	for {
		if err := p.install(ctx, force); err != nil {
			return nil, err
		}
		r, err := p.newRecord(ctx)
		needsLock := r != nil && r.Number != 0 || p.journal.IsLocked() || slices.ContainsFunc(p.Steps, (*Step).writes)
		if err == nil && needsLock {
			err = p.lock(ctx, r.begin)
		}
		if !errors.Is(err, history.ErrOvertaken) {
			return r, err
		}
		p.revision = 0
		if err := p.awaitLock(ctx); err != nil {
			return nil, err
		}
		if err := p.makeAgain(ctx, force, agreed); err != nil {
			return nil, err
		}
	}
}

// install makes the inventory of a new app, and the namespace that it lives in, because it holds the lock.
func (p *Plan) install(ctx context.Context, force bool) error {
	if p.installed != nil {
		return nil
	}
	if s := p.step(manifest.ID{Kind: "Namespace", Name: p.Namespace}); s != nil && s.Live == nil {
		if err := p.take(ctx, s, force); err != nil {
			return err
		}
	}
	p.sourceIsNew = true
	return p.writeInventory(ctx, false)
}

// makeAgain replaces a plan that is out of date. The new one may overwrite no more than the user has agreed to.
func (p *Plan) makeAgain(ctx context.Context, force bool, agreed []string) error {
	fresh := &Plan{Options: p.Options, Namespace: p.Namespace, request: p.request, results: map[manifest.ID]error{}}
	if err := fresh.make(ctx); err != nil {
		return err
	}
	fresh.KeepMoved(p.holders)
	fresh.Expect(p.changes)
	for _, sentence := range fresh.Overwrites() {
		if !slices.Contains(agreed, sentence) {
			return failure(ruleOvertaken, "after another run, %s", strings.TrimSuffix(sentence, ".")).
				Fix("run the command again")
		}
	}
	*p = *fresh
	return p.Check(ctx, force)
}

// resume makes a write to the history after the lock has been free. It fails once another revision has followed.
func (p *Plan) resume(ctx context.Context, write func() error) error {
	for ours := p.revision; ; {
		if err := write(); !errors.Is(err, history.ErrOvertaken) {
			return err
		}
		if err := p.awaitLock(ctx); err != nil {
			return err
		}
		if index, _ := p.journal.Index(); index.Latest().Number != ours { // awaitLock has read it
			return p.replaced(index)
		}
	}
}

func (p *Plan) replaced(index history.Index) error {
	finding := diag.Errorf(diag.Origin{}, "%s has been deleted meanwhile", p.owner)
	if latest := index.Latest(); latest.Number != 0 {
		finding = diag.Errorf(diag.Origin{}, "%s has meanwhile been changed to revision %d by %s",
			p.owner, latest.Number, latest.User)
	}
	return finding.Under(ruleOvertaken, "").Fix("kubectl kustz history shows what was applied")
}

// lockedAgain runs a later stage of an apply under the lock.
func (p *Plan) lockedAgain(ctx context.Context, stage func() error) error {
	if p.revision == 0 {
		return stage()
	}
	nothing := func(*history.Index) {}
	if err := p.resume(ctx, func() error { return p.lock(ctx, nothing) }); err != nil {
		return err
	}
	return p.unlock(ctx, stage(), nothing)
}
