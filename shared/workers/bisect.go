package workers

import (
	"context"
	"slices"
)

// Bisection finds the few items of a group that matter, in few experiments.
type Bisection[T any] struct {
	// Settles makes one experiment on a group that has been halved depth times. If it returns false, each half is tried.
	Settles func(group []T, depth int) bool
	// Few is the size of a group that is tried item by item, because halving it would cost more.
	Few int
	// Parallel lets the parts of a group be tried at once. Otherwise they are tried in order.
	Parallel bool
}

// Run stops early once ctx is cancelled, which the caller sees for itself.
func (b Bisection[T]) Run(ctx context.Context, group []T) { b.run(ctx, group, 0) }

func (b Bisection[T]) run(ctx context.Context, group []T, depth int) {
	if len(group) == 0 || ctx.Err() != nil || b.Settles(group, depth) || len(group) == 1 {
		return
	}
	parts := [][]T{group[:len(group)/2], group[len(group)/2:]}
	if len(group) <= b.Few {
		parts = slices.Collect(slices.Chunk(group, 1))
	}
	if b.Parallel {
		_ = Each(ctx, parts, func(_ int, part []T) { b.run(ctx, part, depth+1) })
		return
	}
	for _, part := range parts {
		b.run(ctx, part, depth+1)
	}
}
