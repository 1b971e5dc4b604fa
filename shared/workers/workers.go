// Package workers runs work in parallel under one limit for the whole process.
//
// The limit travels in the context, beside cancellation. Work may start more work: a caller that finds no free
// worker does the work itself, so nesting never blocks and never passes the limit.
package workers

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// DefaultLimit suits work for the processor. More workers than cores would only hold more memory.
func DefaultLimit() int { return runtime.GOMAXPROCS(0) }

// NetworkLimit suits work that often waits, mostly for a server.
func NetworkLimit() int { return max(8, DefaultLimit()) }

type poolKey struct{}

// WithLimit returns a context under which at most limit goroutines work at a time, the caller's included.
// Under any other context, work runs in order.
func WithLimit(ctx context.Context, limit int) context.Context {
	return context.WithValue(ctx, poolKey{}, &pool{idle: limit - 1})
}

// Each calls work for each item, and returns when all calls have. Once ctx is cancelled it starts no more,
// and returns the context's error. A panic in any call is raised again in the caller.
func Each[T any](ctx context.Context, items []T, work func(i int, item T)) error {
	p, b := poolOf(ctx), newBatch(ctx, items, work)
	p.mu.Lock()
	p.add(b)
	return p.finish(ctx, b)
}

// Start offers a task to the other workers, and returns at once. wait does the task, unless one of them has.
func Start(ctx context.Context, task func()) (wait func() error) {
	p, b := poolOf(ctx), newBatch(ctx, []func(){task}, func(_ int, task func()) { task() })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.add(b)
	p.dispatch()
	return func() error {
		p.mu.Lock()
		return p.finish(ctx, b)
	}
}

// HasIdle reports whether a worker has nothing to do, for work that costs more if it is shared out.
func HasIdle(ctx context.Context) bool {
	p := poolOf(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.idle > 0
}

// All is Each for a few different tasks.
func All(ctx context.Context, tasks ...func()) error {
	return Each(ctx, tasks, func(_ int, task func()) { task() })
}

type pool struct {
	mu   sync.Mutex
	idle int
	// open holds the batches that have items left. The newest is served first, so that begun work is finished
	// before more is taken on.
	open []*batch
}

// batch is one call of Each. The pool's lock guards its counters.
type batch struct {
	work        func(i int)
	size, next  int
	helpers     int
	callerWaits bool
	done        chan struct{}
	panicked    any
}

func poolOf(ctx context.Context) *pool {
	if p, ok := ctx.Value(poolKey{}).(*pool); ok {
		return p
	}
	return &pool{}
}

func newBatch[T any](ctx context.Context, items []T, work func(i int, item T)) *batch {
	return &batch{size: len(items), done: make(chan struct{}), work: func(i int) {
		if ctx.Err() == nil {
			work(i, items[i])
		}
	}}
}

func (p *pool) add(b *batch) {
	if b.size > 0 {
		p.open = append(p.open, b)
	}
}

// finish works on a batch until it is done. It is called with the lock, and gives that up.
func (p *pool) finish(ctx context.Context, b *batch) error {
	for b.next < b.size {
		i := p.claim(b)
		p.dispatch()
		p.call(b, i)
	}
	if b.helpers == 0 {
		p.mu.Unlock()
	} else {
		// The caller lends its place while it waits, and takes over that of the last helper.
		b.callerWaits = true
		p.idle++
		p.dispatch()
		p.mu.Unlock()
		<-b.done
	}
	if b.panicked != nil {
		panic(b.panicked)
	}
	return ctx.Err()
}

func (p *pool) claim(b *batch) int {
	b.next++
	if b.next == b.size {
		p.open = slices.DeleteFunc(p.open, func(other *batch) bool { return other == b })
	}
	return b.next - 1
}

// dispatch gives an item to each idle worker.
func (p *pool) dispatch() {
	for p.idle > 0 && len(p.open) > 0 {
		b := p.open[len(p.open)-1]
		p.idle--
		b.helpers++
		go p.help(b, p.claim(b))
	}
}

func (p *pool) help(b *batch, i int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.call(b, i)
	b.helpers--
	if b.helpers == 0 && b.callerWaits {
		close(b.done)
		return
	}
	p.idle++
	p.dispatch()
}

// call works on one item, and gives up the lock meanwhile.
func (p *pool) call(b *batch, i int) {
	if b.panicked != nil {
		return
	}
	p.mu.Unlock()
	defer func() {
		cause := recover()
		p.mu.Lock()
		if cause != nil {
			b.panicked = cause
		}
	}()
	b.work(i)
}
