package session

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workers"
)

// AskAll puts a question to each target, in parallel. The answers are in the order of the targets.
// activity is shown as the progress, with a count. The error is that of a cancelled context.
func AskAll[Report any](
	ctx context.Context, s *Session, targets []target.Target, activity string, question Question[Report],
) ([]Answer[Report], error) {
	var done atomic.Int64
	if s.Progress != nil {
		defer s.Progress(func() string { return fmt.Sprintf("%s: %d of %d", activity, done.Load(), len(targets)) })()
	}
	if len(targets) > runtime.GOMAXPROCS(0) {
		defer s.ExpectRenders()()
	}
	answers := make([]Answer[Report], len(targets))
	cancelled := workers.Each(ctx, targets, func(i int, t target.Target) {
		answers[i] = answer(ctx, s.newJob(t, nil), question)
		done.Add(1)
	})
	if cancelled != nil {
		return nil, context.Cause(ctx)
	}
	return answers, nil
}

// Masked masks an error that belongs to no one of the targets, with what their providers know to be secret.
func (s *Session) Masked(targets []target.Target, err error) error {
	if len(diag.From(err)) == 0 {
		return nil
	}
	return Mask(s, targets, diag.From(err))
}

// Mask is Masked for any part of a report.
func Mask[T any](s *Session, targets []target.Target, part T) T {
	job := s.newJob(target.Target{}, nil)
	for _, t := range targets {
		job.For(t)
	}
	return secret.Redact(job.Secrets.Freeze(), part).Report()
}
