package cluster

import (
	"context"
	"slices"
	"sync/atomic"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workers"
)

// maxRequests is above the usual limit on workers, because these wait for the network and not for a core.
const maxRequests = 16

// WithRequestLimit returns the context for all the work of a command that talks to a cluster.
func WithRequestLimit(ctx context.Context) context.Context {
	return workers.WithLimit(ctx, maxRequests)
}

// together is parallel for a few different tasks.
func together(ctx context.Context, tasks ...func() error) error {
	return parallel(ctx, tasks, func(task func() error) error { return task() })
}

// parallel runs work on every item, a few at a time, and returns all the errors.
// Once the cluster is out of reach it starts no more, since each would wait for its own timeout.
func parallel[T any](ctx context.Context, items []T, work func(T) error) error {
	errs := make([]error, len(items))
	var unreachable atomic.Bool
	// After a cancellation each request fails at once. An item that was skipped would pass for one that was checked.
	_ = workers.Each(context.WithoutCancel(ctx), items, func(i int, item T) {
		if unreachable.Load() {
			return
		}
		errs[i] = work(item)
		if Unreachable(errs[i]) {
			unreachable.Store(true)
		}
	})
	findings := lists.FlatMap(errs, diag.From)
	// One of the errors from a server that is gone says it all.
	return slices.CompactFunc(findings.Sorted(), func(a, b *diag.Finding) bool {
		return a.Rule == ruleUnreachable && b.Rule == ruleUnreachable
	}).Err()
}
