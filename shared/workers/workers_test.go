package workers_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"kustz-valtrace/shared/workers"
)

func TestNestedWorkStaysWithinTheLimit(t *testing.T) {
	for _, limit := range []int{1, 2, 5} {
		ctx := workers.WithLimit(t.Context(), limit)
		var running, calls atomic.Int64
		var descend func(depth int)
		descend = func(depth int) {
			if depth > 0 {
				if err := workers.Each(ctx, make([]int, 4), func(int, int) { descend(depth - 1) }); err != nil {
					t.Error(err)
				}
				return
			}
			if now := running.Add(1); now > int64(limit) {
				t.Errorf("%d run at once under a limit of %d", now, limit)
			}
			runtime.Gosched()
			running.Add(-1)
			calls.Add(1)
		}
		descend(5)
		if calls.Load() != 1024 {
			t.Errorf("limit %d: %d calls", limit, calls.Load())
		}
	}
}

// Each call returns only once all have begun, so this hangs unless the whole limit is used, again and again.
func TestTheWholeLimitIsUsed(t *testing.T) {
	ctx := workers.WithLimit(t.Context(), 6)
	for range 50 {
		var begun sync.WaitGroup
		begun.Add(6)
		if err := workers.Each(ctx, make([]int, 6), func(int, int) { begun.Done(); begun.Wait() }); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCancellationStartsNoMoreWork(t *testing.T) {
	ctx, cancel := context.WithCancel(workers.WithLimit(t.Context(), 3))
	defer cancel()
	var calls atomic.Int64
	err := workers.Each(ctx, make([]int, 100), func(int, int) { calls.Add(1); cancel() })
	if !errors.Is(err, context.Canceled) || calls.Load() > 3 {
		t.Errorf("%d calls, error %v", calls.Load(), err)
	}
}

func TestAPanicInAWorkerFailsOnlyItsOwnTarget(t *testing.T) {
	ctx := workers.WithLimit(t.Context(), 4)
	failures := make([]error, 8)
	err := workers.Each(ctx, failures, func(target int, _ error) {
		failures[target] = workers.Recover(func() error {
			return workers.Each(ctx, make([]int, 8), func(i, _ int) {
				if target == 3 && i == 5 {
					panic("broken")
				}
			})
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	for target, failure := range failures {
		if failed := failure != nil && strings.Contains(failure.Error(), "broken"); failed != (target == 3) {
			t.Errorf("target %d: %v", target, failure)
		}
	}
}

func TestAStartedTaskRunsOnce(t *testing.T) {
	for _, limit := range []int{1, 2} {
		var calls atomic.Int64
		begun := make(chan struct{})
		wait := workers.Start(workers.WithLimit(t.Context(), limit), func() {
			calls.Add(1)
			close(begun)
		})
		if limit > 1 {
			<-begun // an idle worker takes it before anybody waits
		}
		if err := wait(); err != nil || calls.Load() != 1 {
			t.Errorf("limit %d: %d calls, %v", limit, calls.Load(), err)
		}
	}
}
