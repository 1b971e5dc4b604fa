package manifest

import (
	"fmt"
	"slices"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// NoMatch stands where Match found no counterpart.
const NoMatch = -1

// Match returns for each element of from the index of its counterpart in to, or NoMatch.
// Each test in turn pairs, in order, what the earlier tests have left.
func Match[T any](from, to []T, tests ...func(a, b T) bool) []int {
	matches := slices.Repeat([]int{NoMatch}, len(from))
	taken := make([]bool, len(to))
	for _, alike := range tests {
		firstFree := 0
		for i, a := range from {
			for firstFree < len(to) && taken[firstFree] {
				firstFree++
			}
			for j := firstFree; j < len(to) && matches[i] == NoMatch; j++ {
				if !taken[j] && alike(a, to[j]) {
					matches[i] = j
					taken[j] = true
				}
			}
		}
	}
	return matches
}

// invert turns a result of Match round. size is the length of its second list.
func invert(matches []int, size int) []int {
	inverse := slices.Repeat([]int{NoMatch}, size)
	for i, j := range matches {
		if j != NoMatch {
			inverse[j] = i
		}
	}
	return inverse
}

// Pair is an object before and after. One side is nil for an object that comes or goes.
type Pair struct{ From, To Object }

// PairObjects pairs the objects that have the same ID, and then those that each of the tests takes for the same.
// The pairs are in the order of to, followed by the objects that are gone.
func PairObjects(from, to []Object, tests ...func(a, b ID) bool) []Pair {
	sameID := func(a, b ID) bool { return a == b }
	matches := Match(lists.Map(from, Object.ID), lists.Map(to, Object.ID), slices.Insert(tests, 0, sameID)...)
	pairs := make([]Pair, len(to))
	for j, object := range to {
		pairs[j].To = object
	}
	for i, j := range matches {
		if j == NoMatch {
			pairs = append(pairs, Pair{From: from[i]})
		} else {
			pairs[j].From = from[i]
		}
	}
	return pairs
}

// matchKeys matches the entries of two maps, which are sorted by key.
func matchKeys(before, after []part) []int {
	matches := make([]int, len(before))
	j := 0
	for i, entry := range before {
		for j < len(after) && after[j].name() < entry.name() {
			j++
		}
		matches[i] = NoMatch
		if j < len(after) && after[j].name() == entry.name() {
			matches[i] = j
		}
	}
	return matches
}

// itemMatcher is Match for the items of one list. mergeKey is "" if the list has none.
type itemMatcher func(before, after []part, mergeKey string) []int

// matchByMergeKey falls back on names, which also serve custom resources and a port whose number has changed.
// Items without names keep their order, and one that is put in or taken out does not shift those after it.
func matchByMergeKey(before, after []part, mergeKey string) []int {
	sameKey := sameText(mergeKey)
	sameKeyAndName := func(a, b part) bool { return sameKey(a, b) && a.name() == b.name() }
	tests := []func(a, b part) bool{sameKeyAndName, sameKey, sameName}
	if allNamed(before) && allNamed(after) {
		return Match(before, after, tests...)
	}
	head, tail := commonEnds(before, after)
	atSameEnd := func(a, b part) bool {
		fromEnd := len(before) - a.index()
		inHead := a.index() < head && a.index() == b.index()
		inTail := fromEnd <= tail && fromEnd == len(after)-b.index()
		return inHead || inTail
	}
	tests = slices.Insert(tests, 0, atSameEnd)
	return Match(before, after, append(tests, func(_, _ part) bool { return true })...)
}

// matchRenamed takes items that nothing else pairs for renamed, if the list has kept its length.
func matchRenamed(before, after []part, mergeKey string) []int {
	const long = 100
	if len(before) > long {
		return matchByKeys(before, after,
			func(item part) string { return fmt.Sprintf("%#v", item.value) },
			func(item part) string { return item.text("name") },
			func(item part) string { return item.text(mergeKey) },
			func(part) string { return map[bool]string{true: "any"}[len(before) == len(after)] })
	}
	sameLength := func(_, _ part) bool { return len(before) == len(after) }
	return Match(before, after, equal, sameText("name"), sameText(mergeKey), sameLength)
}

// matchByKeys is Match without a test of each item against each other one. An empty key matches nothing.
func matchByKeys(before, after []part, keys ...func(part) string) []int {
	matches, taken := slices.Repeat([]int{NoMatch}, len(before)), make([]bool, len(after))
	for _, keyOf := range keys {
		free := map[string][]int{}
		for j, item := range after {
			if key := keyOf(item); key != "" && !taken[j] {
				free[key] = append(free[key], j)
			}
		}
		for i, item := range before {
			if key := keyOf(item); matches[i] == NoMatch && len(free[key]) > 0 {
				matches[i], free[key] = free[key][0], free[key][1:]
				taken[matches[i]] = true
			}
		}
	}
	return matches
}

func equal(a, b part) bool { return values.Equal(a.value, b.value) }

func sameName(a, b part) bool { return a.name() != "" && a.name() == b.name() }

func sameText(key string) func(a, b part) bool {
	return func(a, b part) bool {
		text := a.text(key)
		return text != "" && text == b.text(key)
	}
}

func allNamed(items []part) bool {
	return !slices.ContainsFunc(items, func(item part) bool { return item.name() == "" })
}

// commonEnds counts the equal items at the start of two lists, and then those at their end.
func commonEnds(before, after []part) (head, tail int) {
	shorter := min(len(before), len(after))
	for head < shorter && equal(before[head], after[head]) {
		head++
	}
	for head+tail < shorter && equal(before[len(before)-1-tail], after[len(after)-1-tail]) {
		tail++
	}
	return head, tail
}
