package cluster

import (
	"context"
	"errors"
	"math"

	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// errUnfinished is the result of a Job that was written, and then failed or took too long.
var errUnfinished = errors.New("it did not complete")

// wave orders the steps of an app with jobs as Argo CD would. Namespaces and definitions still come first.
func (p *Plan) wave(s *Step) int {
	switch {
	case !p.content.Ordered:
		return 0
	case stage(s.Desired) == 0:
		return math.MinInt
	}
	return waves.Of(s.Desired)
}

// isOrderedJob reports whether a step is a Job that runs before or after the rollout.
func (p *Plan) isOrderedJob(s *Step) bool {
	return p.content.Ordered && waves.When(s.Desired) != waves.Anytime
}

// hasRun reports whether a Job has completed in the form that the app wants.
func (s *Step) hasRun() bool {
	return s.Live != nil && !s.replaces && ready.Of(s.Live).Verdict == ready.Ready
}

func (p *Plan) jobNote(s *Step) string {
	switch {
	case !p.isOrderedJob(s):
		return ""
	case s.hasRun():
		return "it has completed, and is not run again"
	}
	return "runs " + waves.When(s.Desired) + " the rollout"
}

func (p *Plan) tell(news string) {
	if p.News != nil {
		p.News(news)
	}
}

// awaitTurn holds a Job back until the workloads that it follows are rolled out, and its own last run has ended.
func (p *Plan) awaitTurn(ctx context.Context, s *Step) error {
	if p.isOrderedJob(s) && !s.hasRun() {
		isEarlier := func(o *Step) bool { return p.wave(o) < p.wave(s) && ready.RunsPods(o.ID) && !p.isOrderedJob(o) }
		err := p.follow(ctx, lists.Filter(p.Steps, isEarlier), p.Timeout, p.tell, func(r *rollout, how string) error {
			return r.stuck(s.ID.String() + " was not started, because the rollout of " + r.ID.String() + " " + how)
		})
		if err != nil {
			return err
		}
	}
	if s.replaces {
		return p.awaitLastRun(ctx, s)
	}
	return nil
}

// awaitJob waits for a Job that runs before or after the rollout. Nothing but its completion lets the apply go on.
func (p *Plan) awaitJob(ctx context.Context, s *Step) error {
	if !p.isOrderedJob(s) || s.hasRun() {
		return nil
	}
	err := p.follow(ctx, []*Step{s}, p.Timeout, p.tell, func(r *rollout, how string) error {
		finding := r.stuck(s.ID.String()+" "+how).Under("job", "")
		finding.Message += p.lastLog(ctx, s)
		return finding
	})
	if err != nil {
		return err
	}
	// The wait also ends for a Job that is suspended, or that was removed before its result was seen.
	job, err := p.client.Get(ctx, s.kind, s.ID.Namespace, s.ID.Name)
	if err == nil && (job == nil || ready.Of(job).Verdict != ready.Ready) {
		return diag.Errorf(p.cause(s.ID, nil), "%s is not known to have completed", s.ID).Under("job", "").
			Fix("do not suspend it, and give it no ttlSecondsAfterFinished")
	}
	return p.client.explain(err, "read "+s.ID.String())
}
