package replay

import (
	"slices"
	"unsafe"
)

// aspect is what a template can learn of a table.
type aspect int

const (
	// oneKey is whether a key is there, and its value, but not what is inside the tables in that value.
	oneKey aspect = iota
	// size is how many keys there are, which "if" and len see.
	size
	// allKeys is oneKey for every key that there is or could be.
	allKeys
	// written is no read: it marks a table that was changed.
	written
)

// place is something that a template read.
type place struct {
	table  int
	aspect aspect
	key    string
}

// touch is a place in any table, shared or not.
type touch struct {
	table  table
	aspect aspect
	key    string
}

// change is a key that has another value than in the Recording.
type change struct {
	table int
	key   string
	// resizes says that the key came or went.
	resizes bool
}

// places lists the reads that see the change.
func (c change) places() []place {
	places := []place{{c.table, oneKey, c.key}, {table: c.table, aspect: allKeys}}
	if c.resizes {
		places = append(places, place{table: c.table, aspect: size})
	}
	return places
}

// write is a change that a template made, with set, unset or merge.
type write struct {
	change
	value   any
	removed bool
}

// access is what one template did to the shared state.
type access struct {
	// reads is nil unless the machine is watched.
	reads  map[place]bool
	writes []write
	// lost says that the template may have written what is not in writes.
	lost bool
	// mayWrite says that it called a function which changes its argument. That is known without a shared state too.
	mayWrite bool
}

// writesAs reports whether two runs of a template are sure to have left the same behind.
func (a access) writesAs(other access) bool {
	return slices.EqualFunc(a.writes, other.writes, func(a, b write) bool {
		return a.change == b.change && a.table != adopted && a.removed == b.removed && Same(a.value, b.value)
	})
}

// ledger notes the access of the template that is running. That leaves out the tables which only it can reach.
type ledger struct {
	shared *state
	access
	// touches has those tables too, in order. It is empty unless the machine is watched.
	touches []touch
	// sorts counts the lists that were sorted in place.
	sorts int
}

func (l *ledger) isWatching() bool { return l.reads != nil }

func (l *ledger) note(t table, what aspect, key string) {
	if !l.isWatching() {
		return
	}
	l.touches = append(l.touches, touch{t, what, key})
	if number, ok := l.shared.numberOf(t); ok && what != written {
		l.reads[place{number, what, key}] = true
	}
}

// got notes that the template holds a value. From then on it can test the size of the value's tables unseen.
func (l *ledger) got(value any) {
	if l.isWatching() {
		eachTable(value, func(t table) { l.note(t, size, "") })
	}
}

// readPath follows keys for as long as they lead through tables.
func (l *ledger) readPath(value any, keys ...string) {
	for _, key := range keys {
		t, ok := asTable(value)
		if !ok {
			return
		}
		l.note(t, oneKey, key)
		value = t[key]
	}
	l.got(value)
}

// readEntries notes a walk through the keys of a table, or of the tables in a list.
func (l *ledger) readEntries(value any) {
	if !l.isWatching() {
		return
	}
	eachTable(value, func(t table) {
		l.note(t, allKeys, "")
		for _, field := range t {
			l.got(field)
		}
	})
}

// readAll notes that everything in a value was read, at any depth.
func (l *ledger) readAll(value any) {
	var seen map[unsafe.Pointer]bool // set can make a table hold itself
	var visit func(table)
	visit = func(t table) {
		if seen[addressOf(t)] {
			return
		}
		if seen == nil {
			seen = map[unsafe.Pointer]bool{}
		}
		seen[addressOf(t)] = true
		l.note(t, allKeys, "")
		for _, field := range t {
			eachTable(field, visit)
		}
	}
	eachTable(value, visit)
}

// entry is a key of a table before a function that may change it.
type entry struct {
	table  table
	key    string
	value  any
	wasSet bool
}

func entryOf(t table, key string) entry {
	value, wasSet := t[key]
	return entry{t, key, value, wasSet}
}

// settle notes what became of an entry. To write what is there already is to depend on it, and so counts as a read.
func (l *ledger) settle(before entry) {
	l.mayWrite = true
	value, isSet := before.table[before.key]
	if isSet == before.wasSet && Same(value, before.value) {
		l.note(before.table, oneKey, before.key)
		return
	}
	l.note(before.table, written, before.key)
	number, isShared := l.shared.numberOf(before.table)
	if !isShared {
		return
	}
	l.shared.journal = append(l.shared.journal, before)
	l.writes = append(l.writes, write{change{number, before.key, isSet != before.wasSet}, value, !isSet})
	l.adopt(value)
}

// adopt takes a value's tables into the shared state.
func (l *ledger) adopt(value any) {
	if l.shared == nil {
		return
	}
	switch value := value.(type) {
	case []string:
		l.shared.hasStrings = true
	case []any:
		for _, item := range value {
			l.adopt(item)
		}
	default:
		eachTable(value, func(t table) {
			if _, isShared := l.shared.numberOf(t); !isShared {
				l.shared.numbers[addressOf(t)] = adopted
				l.shared.adopted = append(l.shared.adopted, t)
				for _, field := range t {
					l.adopt(field)
				}
			}
		})
	}
}
