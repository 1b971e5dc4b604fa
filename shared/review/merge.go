package review

import (
	"fmt"

	"kustz-valtrace/shared/lists"
)

// shared is something that several apps have alike.
type shared[T any] struct {
	item T
	apps []string
}

// merger gathers what is alike in the order in which it first comes.
type merger[T any] struct {
	all   []*shared[T]
	index map[string]*shared[T]
}

func (m *merger[T]) add(signature, app string, item T) *shared[T] {
	if m.index == nil {
		m.index = map[string]*shared[T]{}
	}
	entry := m.index[signature]
	if entry == nil {
		entry = &shared[T]{item: item}
		m.index[signature] = entry
		m.all = append(m.all, entry)
	}
	entry.apps = lists.AppendNew(entry.apps, app)
	return entry
}

// signatureOf is equal for equal parts.
func signatureOf(parts ...any) string { return fmt.Sprintf("%#v", parts) }
