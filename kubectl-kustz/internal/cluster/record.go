package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// record is what one apply adds to the history. Its Number is 0 for an apply that changes nothing.
type record struct {
	history.Revision
	parts [][]byte
	// confirmed is the revision before it, if the plan has seen that one rolled out.
	confirmed int
	// removed holds the old revisions whose content is gone.
	removed []int
}

// Revision is the one that stands for the apply, or 0 if the history has none.
func (p *Plan) Revision() int { return p.revision }

func (p *Plan) newRecord(ctx context.Context) (r *record, err error) {
	index, _ := p.journal.Index() // Check has read it
	latest, r := index.Latest(), &record{}
	if p.revision = latest.Number; p.repeats(ctx, latest) {
		return r, nil
	}
	p.revision++
	r.Revision = history.Revision{
		Number: p.revision, Time: time.Now().UTC().Format(time.RFC3339), User: p.client.user(ctx), Status: history.Stopped,
		Images: p.shownImages(p.content.Objects...), Keep: p.content.Keep,
	}
	for _, s := range p.Steps {
		if latest.Number != 0 && s.Live != nil && !p.signed(s.Live) && !p.recorded.has(s.ID) {
			r.Adopted = append(r.Adopted, s.ID.String())
		}
	}
	if p.rollback == nil {
		r.Commit = p.client.surroundings.commit
	} else {
		r.Commit, r.RollbackTo = p.rollback.to.Commit, p.rollback.to.Number
	}
	if p.findsRolledOut(latest) {
		r.confirmed = latest.Number
	}
	content := p.content
	content.Hidden, content.Left = p.hiddenValues(), nil
	for _, s := range p.Stale {
		if s.Keep != "" || !p.Prune {
			content.Left = append(content.Left, s.ID.String())
		}
	}
	r.parts, err = content.Pack()
	r.Parts = len(r.parts)
	return r, err
}

// repeats reports whether the apply changes nothing, and has the objects of a revision that was written whole.
func (p *Plan) repeats(ctx context.Context, latest history.Revision) bool {
	changes := slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.writes() && s.action() != Unchanged })
	if changes || !latest.Status.IsWritten() || p.Expected != nil || p.Prune && len(p.doomed()) > 0 {
		return false
	}
	stored, err := p.journal.Load(ctx, latest)
	if _, isLost := errors.AsType[*diag.Finding](err); isLost && p.journal.CanStore(ctx, latest.Number+1) {
		return false // from now on there is a way back to these objects
	} else if err != nil { // the images are all that this user can compare
		return slices.Equal(p.shownImages(p.content.Objects...), latest.Images)
	}
	return slices.EqualFunc(stored.Objects, p.content.Objects, func(a, b manifest.Object) bool { return equal(a, b) })
}

// findsRolledOut reports whether the objects that the plan has read are a revision's, and are all rolled out.
// That is how a revision becomes good whose apply did not wait, or not long enough.
func (p *Plan) findsRolledOut(r history.Revision) bool {
	live := map[manifest.ID]manifest.Object{}
	for _, s := range p.Stale {
		live[s.ID] = s.Live
	}
	for _, s := range p.Steps {
		if p.hasLeft(s, r) {
			return false
		}
		live[s.ID] = s.Live
	}
	return r.Status.IsWritten() && !slices.ContainsFunc(p.recorded, func(e entry) bool {
		switch id := e.id(); {
		case live[id] == nil:
			return ready.RunsPods(id) && !isJob(id)
		case isJob(id) && p.step(id) == nil && r.Status == history.Applied, id.Kind == "PersistentVolumeClaim":
			return false // an old Job says nothing of this revision, and a claim may wait for its first pod
		default:
			return !ready.HasRolledOut(live[id])
		}
	})
}

// hasLeft reports whether someone has changed a step's live object since a revision, perhaps to mend that.
func (p *Plan) hasLeft(s *Step, r history.Revision) bool {
	isEdit := func(c conflict) bool { return c.field != replicasField }
	if s.takeover.undone || slices.ContainsFunc(s.conflicts, isEdit) {
		return true
	}
	// Where a webhook rewrites images or adds a container, the live ones never are the revision's.
	isComparable := !isJob(s.ID) && slices.Equal(imagesOf(s.Desired), imagesOf(s.Result))
	isNew := func(image string) bool { return !slices.Contains(r.Images, image) }
	return isComparable && slices.ContainsFunc(p.shownImages(s.Live), isNew)
}

// begin is the edit with which the lock is taken.
func (r *record) begin(index *history.Index) {
	if r.Number != 0 {
		index.Mark(r.confirmed, history.Ready)
		index.Revisions = append(index.Revisions, r.Revision)
		index.Mark(r.Number, history.Applying)
	}
}

// end is the edit with which it is freed.
func (r *record) end(index *history.Index) {
	if open := index.Find(r.Number); open != nil {
		*open = r.Revision
	}
	index.Forget(r.removed)
}

// store writes the content of a new revision, and removes the oldest. The apply does not depend on either.
func (p *Plan) store(ctx context.Context, r *record) {
	if r.Number == 0 || p.revision == 0 {
		return
	}
	index, _ := p.journal.Index() // this run has written it
	expired := index.Expired()
	var err, unremoved error
	_ = together(ctx,
		func() error { r.Parts, err = p.journal.Store(ctx, r.Number, r.parts); return nil },
		func() error { r.removed, unremoved = p.forget(ctx, expired); return nil }) // the next apply tries again
	if r.Stored = err == nil; r.Stored {
		if unremoved == nil && len(r.removed) < len(expired) {
			p.client.warn(warning("history", "the history of %s grows: you may not delete its old revisions",
				p.owner).Fix("ask for delete on secrets"))
		}
		return
	}
	unstored := warning("history", "the history of %s lacks the objects of revision %d, so no rollback can restore it: %s",
		p.owner, r.Number, whyNot("write Secrets in "+p.Namespace, err))
	if denied(err) {
		unstored.Fix("ask for get, create, patch and delete on secrets")
	}
	p.client.warn(unstored)
}

// forget removes the content of revisions, and returns the numbers of those that have none any more.
// One that the user may not delete stays, and is no error.
func (p *Plan) forget(ctx context.Context, revisions []history.Revision) (removed []int, err error) {
	var mu sync.Mutex
	err = parallel(ctx, revisions, func(r history.Revision) error {
		if err := p.journal.Remove(ctx, r); denied(err) {
			return nil
		} else if err != nil {
			return p.client.explain(err, fmt.Sprint("delete revision ", r.Number))
		}
		mu.Lock()
		defer mu.Unlock()
		removed = append(removed, r.Number)
		return nil
	})
	return removed, err
}

// conclude records how the wait for the rollout has ended, and returns that. Once another revision has followed,
// what the wait saw says nothing of this one.
func (p *Plan) conclude(ctx context.Context, waited error) error {
	status := history.Ready
	if waited != nil {
		status = history.Failed
	}
	index, _ := p.journal.Index() // Check has read it
	isVerdict := waited == nil || diag.From(waited)[0].Rule == ruleRollout
	if p.revision == 0 || !isVerdict || index.Latest().Status == history.Ready {
		return waited
	}
	err := p.resume(ctx, func() error {
		err := p.journal.Update(ctx, func(index *history.Index) { index.Mark(p.revision, status) })
		switch {
		case errors.Is(err, history.ErrOvertaken):
			return err
		case apierrors.IsForbidden(err): // an apply that changed nothing has not needed that right so far
			return nil
		}
		return p.explainHistory(err, "record how the rollout has ended")
	})
	if err == nil && waited != nil {
		p.client.noteFailure(p)
	}
	return errors.Join(waited, err)
}
