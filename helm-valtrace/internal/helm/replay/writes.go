package replay

import (
	"reflect"
	"slices"
	"text/template"
	"unsafe"
)

// watchWrites wraps the functions that change their arguments. They are all Sprig's.
func (l *ledger) watchWrites(funcs template.FuncMap) {
	set := funcs["set"].(func(table, string, any) table)
	funcs["set"] = func(t table, key string, value any) table {
		defer l.settle(entryOf(t, key))
		return set(t, key, value)
	}
	unset := funcs["unset"].(func(table, string) table)
	funcs["unset"] = func(t table, key string) table {
		defer l.settle(entryOf(t, key))
		return unset(t, key)
	}
	for _, name := range []string{"merge", "mergeOverwrite"} {
		merge := funcs[name].(func(table, ...table) any)
		funcs[name] = l.watchMerge(func(into table, from ...table) (any, error) { return merge(into, from...), nil })
	}
	for _, name := range []string{"mustMerge", "mustMergeOverwrite"} {
		funcs[name] = l.watchMerge(funcs[name].(func(table, ...table) (any, error)))
	}
	sortAlpha := funcs["sortAlpha"].(func(any) []string)
	funcs["sortAlpha"] = func(list any) []string {
		if texts, ok := list.([]string); ok && !slices.IsSorted(texts) {
			l.sorts++
			l.mayWrite = true
			l.lost = l.lost || l.shared != nil && l.shared.hasStrings
		}
		return sortAlpha(list)
	}
}

// watchMerge merges one source at a time, because a table that one source brings is changed by the next.
func (l *ledger) watchMerge(merge func(table, ...table) (any, error)) func(table, ...table) (any, error) {
	return func(into table, sources ...table) (any, error) {
		l.mayWrite = true
		if l.shared == nil {
			return merge(into, sources...)
		}
		for _, from := range sources {
			result, err := l.mergeOne(merge, into, from)
			merged, ok := result.(table)
			if !ok {
				return result, err
			}
			into = merged
		}
		return into, nil
	}
}

// mergeOne notes the writes of a merge that panics halfway too.
func (l *ledger) mergeOne(merge func(table, ...table) (any, error), into, from table) (any, error) {
	entries := l.beforeMerge(into, from, map[unsafe.Pointer]bool{})
	defer func() {
		for _, before := range entries {
			l.settle(before)
		}
	}()
	return merge(into, from)
}

// beforeMerge notes what a merge reads, and returns the entries that it may write, in order.
func (l *ledger) beforeMerge(into, from table, seen map[unsafe.Pointer]bool) []entry {
	if into != nil && seen[addressOf(into)] {
		l.lost = true // the second merge into this table meets what the first has put there
		return nil
	}
	seen[addressOf(into)] = true
	l.readEntries(from)
	var entries []entry
	for _, key := range sortedKeys(from) {
		l.readPath(into, key)
		intoBelow, intoIsTable := asTable(into[key])
		fromBelow, fromIsTable := asTable(from[key])
		switch {
		case intoIsTable && fromIsTable:
			entries = append(entries, l.beforeMerge(intoBelow, fromBelow, seen)...)
		case isMergeable(into[key]) && isMergeable(from[key]) && !reflect.DeepEqual(into[key], from[key]):
			l.lost = true
		}
		entries = append(entries, entryOf(into, key))
	}
	return entries
}

// isMergeable reports whether merge may go into a value.
func isMergeable(value any) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map, reflect.Pointer:
		return !v.IsNil()
	default:
		return false
	}
}
