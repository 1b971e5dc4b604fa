package cluster

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/shared/values"
)

// Action is what happened to an object.
type Action string

// The actions. The last three occur only when an apply stops midway.
const (
	Created   Action = "created"
	Changed   Action = "changed"
	Unchanged Action = "unchanged"
	Pruned    Action = "pruned"
	Kept      Action = "kept"
	Failed    Action = "failed"
	// Unknown is a request that got no answer.
	Unknown Action = "unknown"
	Skipped Action = "skipped"
)

// Outcome is one line of an apply's report.
type Outcome struct {
	Object    string `json:"object"`
	Namespace string `json:"namespace"`
	Action    Action `json:"action"`
	Reason    string `json:"reason,omitempty"`
}

// Check does the dry runs that only an apply needs: of the inventory, and of the deletions.
func (p *Plan) Check(ctx context.Context, force bool) error {
	findings := p.Obstacles(force)
	findings.Add(p.writeInventory(ctx, p.inventoryWith(p.Stale), true))
	findings.Add(parallel(p.Stale, func(s *Stale) error {
		if !p.Prune || s.Keep != "" {
			return nil
		}
		return p.client.explain(p.remove(ctx, s, true), "prune "+s.ID.String())
	}))
	return findings.Err()
}

// Outcomes lists what Apply will do: one for each step, then one for each stale object.
func (p *Plan) Outcomes() []Outcome {
	var outcomes []Outcome
	for _, s := range p.Steps {
		outcome := Outcome{Object: s.ID.String(), Namespace: s.ID.Namespace, Action: Changed, Reason: s.takeover.reason()}
		if s.Live == nil {
			outcome.Action = Created
		} else if equal(Intent(s.Live), Intent(s.Result)) {
			outcome.Action = Unchanged
		}
		outcomes = append(outcomes, outcome)
	}
	for _, s := range p.Stale {
		outcome := Outcome{Object: s.ID.String(), Namespace: s.ID.Namespace, Action: Kept, Reason: s.Keep}
		if s.Keep == "" && p.Prune {
			outcome.Action = Pruned
		} else if s.Keep == "" {
			outcome.Reason = "no longer part of the app; --prune deletes it"
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

func equal(a, b map[string]any) bool { return values.Equal(a, b) }

// Apply writes the objects in order and then prunes. It stops at the first error, and the outcomes
// say how far it got. Each object is in the inventory before it exists, so a second run finishes the first.
func (p *Plan) Apply(ctx context.Context, force bool) ([]Outcome, error) {
	outcomes := p.Outcomes()
	// stop marks what is left undone from position i on.
	stop := func(i int) {
		for ; i < len(outcomes); i++ {
			if outcomes[i].Action != Unchanged && outcomes[i].Action != Kept {
				outcomes[i].Action, outcomes[i].Reason = Skipped, ""
			}
		}
	}
	fail := func(i int, err error) {
		stop(i + 1)
		if outcomes[i].Action, outcomes[i].Reason = Failed, ""; unanswered(err) {
			outcomes[i].Action, outcomes[i].Reason = Unknown, "the server did not answer"
		}
	}
	for i, s := range p.Steps {
		if s.ID.Kind != "Namespace" || s.ID.Name != p.Namespace { // the inventory lives in it
			if err := p.writeInventory(ctx, p.inventoryWith(p.Stale), false); err != nil {
				stop(i)
				return outcomes, err
			}
		}
		if err := p.write(ctx, s, force); err != nil {
			fail(i, err)
			return outcomes, p.rejection(s, err)
		}
	}
	if !p.Prune {
		return outcomes, nil
	}
	for i, s := range p.Stale {
		if s.Keep != "" {
			continue
		}
		if err := p.remove(ctx, s, false); err != nil {
			fail(len(p.Steps)+i, err)
			return outcomes, p.client.explain(err, "prune "+s.ID.String())
		}
	}
	kept := slices.DeleteFunc(slices.Clone(p.Stale), func(s *Stale) bool { return s.Keep == "" })
	return outcomes, p.writeInventory(ctx, p.inventoryWith(kept), false)
}

func (p *Plan) write(ctx context.Context, s *Step, force bool) error {
	resource := p.client.in(s.kind, s.ID.Namespace)
	if s.takeover.needed() {
		if err := s.takeover.perform(ctx, resource, s.ID.Name); err != nil {
			return err
		}
	} else if equal(s.Live, s.Result) {
		return nil
	}
	// A kind is served a moment after its definition is written.
	defined := func(err error) bool { return apierrors.IsNotFound(err) && p.definedKind(s.Desired) != nil }
	for tries := 0; ; tries++ {
		if _, err := apply(ctx, resource, s.Desired, applyOptions(force || s.shares, false)); !defined(err) || tries == 50 {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// remove deletes the very object that was inspected, and not a new one of its name.
func (p *Plan) remove(ctx context.Context, s *Stale, dryRun bool) error {
	return ignoreNotFound(p.client.in(s.kind, s.ID.Namespace).Delete(ctx, s.ID.Name, metav1.DeleteOptions{
		DryRun:            dryRunOption(dryRun),
		Preconditions:     metav1.NewUIDPreconditions(s.Live.Text("metadata", "uid")),
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}))
}
