package replay

import (
	"hash/maphash"
	"reflect"
	"slices"
	"unsafe"

	"helm.sh/helm/v4/pkg/chart/common"
)

const (
	// maxAlike bounds the search among the calls that have one key.
	maxAlike = 128
	// smallTable is the most keys that an argument made with dict is expected to have.
	smallTable = 8
)

// calls remembers the results of include and tpl. A named template sees nothing but its argument, so it gives the same
// text for any argument that agrees in all that it read. Only a watched machine adds to it.
type calls struct {
	seed  maphash.Seed
	byKey map[callKey][]*call
}

// callee is a named template, or the text given to tpl.
type callee struct{ name, snippet string }

type callKey struct {
	callee
	texts uint64
}

// call is one run that wrote to nothing in its argument, and asked for nothing random.
type call struct {
	text string
	// argument and the values in tables have a reference in place of each table.
	argument any
	// tables is in the order in which references first name them.
	tables []tableReads
}

// reference is an index into a call's tables.
type reference struct {
	index    int
	isValues bool
}

// tableReads is what a call read of one table.
type tableReads struct {
	sawSize, sawAll bool
	size            int
	keys            []keyRead
}

type keyRead struct {
	name  string
	value any
	isSet bool
}

func newCalls() *calls { return &calls{seed: maphash.MakeSeed(), byKey: map[callKey][]*call{}} }

// keyOf tells most calls of one template apart, by the strings in their argument.
func (c *calls) keyOf(called callee, argument any) callKey {
	key := callKey{callee: called}
	if t, ok := asTable(argument); ok && len(t) <= smallTable {
		for _, value := range t {
			if text, ok := value.(string); ok {
				key.texts += maphash.String(c.seed, text)
			}
		}
	}
	return key
}

// find returns the text of a call that matches the argument, and notes its reads as if it had run.
func (c *calls) find(key callKey, argument any, l *ledger) (string, bool) {
	var m argumentMatcher
	for _, known := range c.byKey[key] {
		if m.matches(known, argument) {
			known.noteIn(l, m.tables)
			return known.text, true
		}
	}
	return "", false
}

func (c *call) noteIn(l *ledger, tables []table) {
	if !l.isWatching() {
		return
	}
	for i, seen := range c.tables {
		if seen.sawSize {
			l.note(tables[i], size, "")
		}
		if seen.sawAll {
			l.note(tables[i], allKeys, "")
			continue
		}
		for _, key := range seen.keys {
			l.note(tables[i], oneKey, key.name)
		}
	}
}

// argumentMatcher compares an argument with that of a call.
type argumentMatcher struct{ tables []table }

func (m *argumentMatcher) matches(known *call, argument any) bool {
	m.tables = m.tables[:0]
	if !m.same(known.argument, argument) {
		return false
	}
	for i, seen := range known.tables {
		t := m.tables[i]
		if (seen.sawSize || seen.sawAll) && len(t) != seen.size {
			return false
		}
		for _, key := range seen.keys {
			if value, isSet := t[key.name]; isSet != key.isSet || !m.same(key.value, value) {
				return false
			}
		}
	}
	return true
}

func (m *argumentMatcher) same(seen, value any) bool {
	switch seen := seen.(type) {
	case nil, string, bool, int, int64, float64:
		return seen == value
	case reference:
		t, ok := asTable(value)
		if _, isValues := value.(common.Values); !ok || isValues != seen.isValues {
			return false
		}
		if seen.index == len(m.tables) {
			m.tables = append(m.tables, t)
		}
		return addressOf(m.tables[seen.index]) == addressOf(t)
	case []any:
		items, ok := value.([]any)
		return ok && (items == nil) == (seen == nil) && slices.EqualFunc(seen, items, m.same)
	}
	return reflect.DeepEqual(seen, value)
}

// add remembers a call that has just ended, from the touches that it made.
func (c *calls) add(key callKey, argument any, touches []touch, text string) {
	if len(c.byKey[key]) >= maxAlike {
		return
	}
	r := callRecorder{touches: map[unsafe.Pointer][]touch{}, indexes: map[unsafe.Pointer]int{}}
	for _, one := range touches {
		r.touches[addressOf(one.table)] = append(r.touches[addressOf(one.table)], one)
	}
	known := &call{text: text, argument: r.describe(argument)}
	for len(known.tables) < len(r.tables) && !r.failed {
		known.tables = append(known.tables, r.readsOf(r.tables[len(known.tables)]))
	}
	if !r.failed {
		c.byKey[key] = append(c.byKey[key], known)
	}
}

// callRecorder follows a call's reads from its argument. It never reaches the tables that the call made itself.
type callRecorder struct {
	touches map[unsafe.Pointer][]touch
	tables  []table
	indexes map[unsafe.Pointer]int
	failed  bool
}

func (r *callRecorder) readsOf(t table) tableReads {
	seen := tableReads{size: len(t)}
	var names []string
	for _, one := range r.touches[addressOf(t)] {
		switch one.aspect {
		case oneKey:
			names = append(names, one.key)
		case size:
			seen.sawSize = true
		case allKeys:
			seen.sawAll = true
		case written:
			r.failed = true
		}
	}
	if seen.sawAll {
		names = sortedKeys(t)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		value, isSet := t[name]
		seen.keys = append(seen.keys, keyRead{name, r.describe(value), isSet})
	}
	return seen
}

// describe returns a copy of a value that no template can change.
func (r *callRecorder) describe(value any) any {
	if t, ok := asTable(value); ok {
		if _, isKnown := r.indexes[addressOf(t)]; !isKnown {
			r.indexes[addressOf(t)] = len(r.tables)
			r.tables = append(r.tables, t)
		}
		_, isValues := value.(common.Values)
		return reference{r.indexes[addressOf(t)], isValues}
	}
	switch value := value.(type) {
	case []string:
		return slices.Clone(value)
	case []any:
		items := slices.Clone(value)
		for i, item := range items {
			items[i] = r.describe(item)
		}
		return items
	}
	eachTable(value, func(table) { r.failed = true })
	return value
}
