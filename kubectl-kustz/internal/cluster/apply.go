package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// Action is what happened to an object.
type Action string

// The actions. The last three occur only when an apply stops midway.
const (
	Created   Action = "created"
	Changed   Action = "changed"
	Unchanged Action = "unchanged"
	// Replaced is a Job that was deleted and made anew.
	Replaced Action = "replaced"
	Pruned   Action = "pruned"
	Deleted  Action = "deleted"
	Kept     Action = "kept"
	Failed   Action = "failed"
	// Unknown is a request that got no answer.
	Unknown Action = "unknown"
	Skipped Action = "skipped"
)

// Outcome is one line of an apply's report.
type Outcome struct {
	Object    string `json:"object" secret:"none"`
	Namespace string `json:"namespace" secret:"none"`
	Action    Action `json:"action"`
	Reason    string `json:"reason,omitempty"`

	id manifest.ID
}

// Changes is false for an object that stays as it is.
func (o Outcome) Changes() bool { return o.Action != Unchanged && o.Action != Kept }

// Check does the dry runs that only an apply needs: of the inventory, and of the deletions.
func (p *Plan) Check(ctx context.Context, force bool) error {
	findings := p.Obstacles(force)
	_, err := p.journal.Index()
	findings.Add(err)
	findings.Add(p.writeInventory(ctx, true))
	findings.Add(parallel(ctx, p.Steps, func(s *Step) error {
		if !s.replaces {
			return nil
		}
		return p.client.explain(p.removeJob(ctx, s, true), "replace "+s.ID.String())
	}))
	findings.Add(p.checkPrune(ctx))
	return findings.Err()
}

// Outcomes lists what Apply will do: one for each step, then one for each stale object.
func (p *Plan) Outcomes() []Outcome {
	var outcomes []Outcome
	for _, s := range p.Steps {
		notes := []string{
			cmp.Or(s.note, s.adoptionNote(), s.takeover.reason(), p.jobNote(s)), s.restartNote(), p.unblockNote(s),
		}
		reason := strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
		outcomes = append(outcomes, Outcome{s.ID.String(), s.ID.Namespace, s.action(), reason, s.ID})
	}
	for _, s := range p.Stale {
		outcome := Outcome{Object: s.ID.String(), Namespace: s.ID.Namespace, Action: Kept, Reason: s.Keep, id: s.ID}
		if s.Keep == "" && p.Prune {
			outcome.Action = Pruned
		} else if s.Keep == "" {
			outcome.Reason = "no longer part of the app; --prune deletes it"
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

func (s *Step) action() Action {
	switch {
	case s.Live == nil:
		return Created
	case s.replaces:
		return Replaced
	case equal(settings(s.Live), settings(s.Result)) && s.restartNote() == "":
		return Unchanged
	}
	return Changed
}

func equal(a, b map[string]any) bool { return values.Equal(a, b) }

// Apply writes the objects in order, runs the jobs among them, and then prunes. It stops at the first error, and
// the outcomes say how far it got.
// Each object is in the inventory before it exists, so a second run finishes the first.
// If another run has come in between, the plan is first made again.
func (p *Plan) Apply(ctx context.Context, force bool) ([]Outcome, error) {
	p.results = map[manifest.ID]error{}
	record, err := p.begin(ctx, force)
	if err != nil {
		return p.progress(), err
	}
	for _, s := range p.Steps {
		s.restartsLaterFor = nil // CatchUp reports those
	}
	var storing sync.WaitGroup
	storing.Go(func() { p.store(ctx, record) })
	err = p.writeAll(ctx, force)
	if err == nil {
		record.Status = history.Applied
	} else if !Unreachable(err) {
		p.client.noteFailure(p)
	}
	if err == nil && p.Prune && !p.AwaitsRollout {
		err = p.prune(ctx)
	}
	err = p.finish(ctx, err)
	storing.Wait()
	return p.progress(), p.unlock(ctx, err, record.end)
}

// finish confirms the inventory, however the requests have ended.
func (p *Plan) finish(ctx context.Context, err error) error {
	if Unreachable(err) {
		return err
	}
	return cmp.Or(err, p.confirmInventory(ctx))
}

// progress is Outcomes as far as the requests got.
func (p *Plan) progress() []Outcome {
	outcomes := p.Outcomes()
	for i := range outcomes {
		outcome := &outcomes[i]
		switch result, tried := p.results[outcome.id]; {
		case !tried && outcome.Action == Pruned && p.AwaitsRollout:
			outcome.Action, outcome.Reason = Kept, "it is pruned only after a successful rollout"
		case !tried && outcome.Changes():
			outcome.Action, outcome.Reason = Skipped, ""
		case result == nil:
		case errors.Is(result, errUnfinished):
			outcome.Action, outcome.Reason = Failed, errUnfinished.Error()
		case unanswered(result):
			outcome.Action = Unknown
			outcome.Reason = "the server did not answer"
		default:
			outcome.Action, outcome.Reason = Failed, ""
		}
	}
	return outcomes
}

func (p *Plan) writeAll(ctx context.Context, force bool) error {
	if err := p.writeInventory(ctx, false); err != nil {
		return err
	}
	for _, s := range p.Steps {
		if err := p.take(ctx, s, force); err != nil {
			return err
		}
	}
	return p.unblock(ctx)
}

// take carries a step out, unless that has been done.
func (p *Plan) take(ctx context.Context, s *Step, force bool) error {
	if _, isDone := p.results[s.ID]; isDone {
		return nil
	}
	if err := p.awaitTurn(ctx, s); err != nil {
		return err
	}
	if err := p.confirmLock(ctx); err != nil {
		return err
	}
	if p.results[s.ID] = p.writeWhenAdmitted(ctx, s, force); p.results[s.ID] != nil {
		return p.rejection(s, p.results[s.ID])
	}
	err := p.awaitJob(ctx, s)
	if err != nil {
		p.results[s.ID] = errUnfinished
	}
	return err
}

// writes reports whether the step sends anything, be it only our bookkeeping.
func (s *Step) writes() bool {
	return s.replaces || s.takeover.needed() || s.postponed || !equal(s.Live, s.Result)
}

// settleTime is how long the server gets to act on an earlier step: to serve a new schema, say.
const settleTime = 10 * time.Second

func (p *Plan) writeWhenAdmitted(ctx context.Context, s *Step, force bool) (err error) {
	// The poll's own error only says that the time is up. The last refusal says why.
	_ = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, settleTime, true, func(context.Context) (bool, error) {
		err = p.write(ctx, s, force)
		return err == nil || p.prerequisite(s, err) == nil, nil
	})
	return err
}

func (p *Plan) write(ctx context.Context, s *Step, force bool) error {
	resource := p.client.In(s.kind, s.ID.Namespace)
	switch {
	case s.replaces:
		if err := p.removeJob(ctx, s, false); err != nil {
			return err
		}
	case s.takeover.needed():
		if err := s.takeover.perform(ctx, resource, s.ID.Name); err != nil {
			return err
		}
	case !s.writes():
		return nil
	}
	_, err := apply(ctx, resource, s.Desired, applyOptions(force || s.shares, false))
	return err
}
