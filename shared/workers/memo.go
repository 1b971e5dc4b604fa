package workers

import "sync"

// Memo computes the value of each key once, however many workers ask for it. The zero value is ready.
type Memo[K comparable, V any] struct{ cells sync.Map }

// Get returns the value of key, from compute if this is the first time.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	cell, isKnown := m.cells.Load(key)
	if !isKnown {
		cell, _ = m.cells.LoadOrStore(key, sync.OnceValue(compute))
	}
	return cell.(func() V)()
}

// Results is Memo for work that may fail. The error is remembered too.
type Results[K comparable, V any] struct{ outcomes Memo[K, outcome[V]] }

type outcome[V any] struct {
	value V
	err   error
}

// Forget has the next Get compute the result for key again.
func (r *Results[K, V]) Forget(key K) { r.outcomes.cells.Delete(key) }

// Get returns the result for key, from compute if this is the first time.
func (r *Results[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	known := r.outcomes.Get(key, func() outcome[V] {
		value, err := compute()
		return outcome[V]{value, err}
	})
	return known.value, known.err
}
