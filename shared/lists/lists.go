// Package lists has the operations on slices that package slices lacks. None changes the items that it is given, and
// a list that they return is nil if it is empty.
package lists

import (
	"maps"
	"slices"
)

// Map returns what convert makes of each item.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// FlatMap is Map for a conversion that makes any number of items of each.
func FlatMap[From, To any, List ~[]To](items []From, convert func(From) List) (all List) {
	for _, item := range items {
		all = append(all, convert(item)...)
	}
	return all
}

// Filter returns the items that pass a test.
func Filter[List ~[]T, T any](items List, test func(T) bool) (passed List) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// Partition is Filter that also returns the other items.
func Partition[List ~[]T, T any](items List, test func(T) bool) (passed, failed List) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}

// Find returns the first item that passes a test, or the zero value.
func Find[T any](items []T, test func(T) bool) (found T) {
	if i := slices.IndexFunc(items, test); i >= 0 {
		return items[i]
	}
	return found
}

// Count is the number of items that pass a test.
func Count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// Set holds the key of each item.
func Set[T any, Key comparable](items []T, key func(T) Key) map[Key]bool {
	set := make(map[Key]bool, len(items))
	for _, item := range items {
		set[key(item)] = true
	}
	return set
}

// GroupBy gathers the items that have the same key, in their order.
func GroupBy[List ~[]T, T any, Key comparable](items List, key func(T) Key) map[Key]List {
	groups := map[Key]List{}
	for _, item := range items {
		own := key(item)
		groups[own] = append(groups[own], item)
	}
	return groups
}

// AppendNew is append for those of the items that the list does not have yet.
func AppendNew[List ~[]T, T comparable](list List, items ...T) List {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Unique returns the texts in order, each once.
func Unique(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// Keys returns the keys of some maps in order, each once.
func Keys[Map ~map[string]V, V any](all ...Map) (keys []string) {
	for _, one := range all {
		keys = slices.AppendSeq(keys, maps.Keys(one))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
