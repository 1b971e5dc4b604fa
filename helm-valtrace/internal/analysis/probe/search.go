package probe

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

const (
	// groupSize is how many booleans or numbers change in one render. Most of a chart's defaults decide nothing.
	groupSize = 12
	// A group of fewKeys that has to be taken apart is tried key by key: halving it would cost more.
	fewKeys = 4
)

// candidate is a key under test, and the evidence so far.
type candidate struct {
	index int
	path  values.Path
	value any
	// thorough keys get every mutation on their own before they count as deciding nothing:
	// in a group, one change can hide another.
	thorough bool
	read     references.Verdict

	evidence
	// markedAlone saves a render that a group of one has made.
	markedAlone bool
}

// mutation returns another value for a key, or false if it has none to give.
type mutation func(*candidate) (any, bool)

func markStrings(c *candidate) (any, bool)   { return addMarkers(c.value, c.index) }
func changeScalars(c *candidate) (any, bool) { return flipAndIncrement(c.value) }

// changeAnything has a value for every key.
func changeAnything(c *candidate) (any, bool) {
	value, _ := markStrings(c)
	value, _ = flipAndIncrement(value)
	if values.Equal(value, c.value) {
		return opposites(value, c.index)[0], true
	}
	return value, true
}

func (m mutation) appliesTo(c *candidate) bool {
	_, ok := m(c)
	return ok
}

// mutate returns the user's values with some of the keys changed.
func (a *Analysis) mutate(group []*candidate, change mutation) map[string]any {
	var edits []values.Key
	for _, c := range group {
		if value, ok := change(c); ok {
			edits = append(edits, values.Key{Path: c.path, Value: value})
		}
	}
	return values.PutAll(a.trace.User.Values, edits)
}

// without returns the user's values with the lines of some keys removed.
func (a *Analysis) without(group ...*candidate) map[string]any {
	keys := lists.Map(group, func(c *candidate) values.Path { return c.path })
	return a.trace.User.Without(a.trace.User.Values, keys...)
}

// search gathers the evidence, in as few renders as it can. Judge reports a cancellation.
func (a *Analysis) search(ctx context.Context, candidates []*candidate) {
	candidates = a.dismissUnread(candidates)
	withScalars, withoutScalars := lists.Partition(candidates, mutation(changeScalars).appliesTo)
	onlyStrings := lists.Filter(withoutScalars, mutation(markStrings).appliesTo)
	mixed := lists.Filter(withScalars, mutation(markStrings).appliesTo)
	_ = workers.All(ctx,
		func() { a.probeStrings(ctx, onlyStrings) },
		func() {
			// A list may hold both strings and numbers. Its two probes take turns, as both add to its evidence.
			a.probeStrings(ctx, mixed)
			_ = workers.Each(ctx, scalarGroups(withScalars), func(_ int, group []*candidate) { a.probeScalars(ctx, group) })
		})
	unsettled := lists.Filter(candidates, func(c *candidate) bool { return !c.changed() && (c.thorough || c.failed) })
	_ = workers.Each(ctx, unsettled, func(_ int, c *candidate) { a.probeAlone(ctx, c) })
}

// dismissUnread drops the keys that the text of the templates cannot reach, once a render with all of them changed
// agrees.
func (a *Analysis) dismissUnread(candidates []*candidate) []*candidate {
	unread, others := lists.Partition(candidates, func(c *candidate) bool { return c.read == references.Unread })
	if len(unread) == 0 {
		return candidates
	}
	result := a.probe(a.mutate(unread, changeAnything))
	if result.failed || result.changed() {
		return candidates
	}
	// A template that only counts a map's keys, or asks whether it has any, reads none of their values.
	if own := lists.Filter(unread, func(c *candidate) bool { return c.thorough }); len(own) > 0 {
		if result = a.probe(a.without(own...)); result.failed || result.changed() {
			return append(others, own...)
		}
	}
	return others
}

// probeStrings settles a whole group in one render, if taking the markers out of it gives the baseline again.
func (a *Analysis) probeStrings(ctx context.Context, candidates []*candidate) {
	bisect(ctx, candidates, func(group []*candidate, _ int) bool {
		switch result := a.probe(a.mutate(group, markStrings)); {
		case len(group) == 1:
			group[0].add(result.evidence)
			group[0].markedAlone = true
		case result.failed || result.unexplained:
			return false
		default:
			for _, c := range group {
				c.hits = append(c.hits, result.markers[c.index]...)
			}
		}
		return true
	})
}

// probeScalars settles a whole group of booleans and numbers in one render, if none of them decides anything.
func (a *Analysis) probeScalars(ctx context.Context, candidates []*candidate) {
	bisect(ctx, candidates, func(group []*candidate, _ int) bool {
		result := a.probe(a.mutate(group, changeScalars))
		if len(group) == 1 {
			group[0].add(result.evidence)
		}
		return !result.failed && !result.changed()
	})
}

func bisect(ctx context.Context, candidates []*candidate, settles func([]*candidate, int) bool) {
	workers.Bisection[*candidate]{Settles: settles, Few: fewKeys, Parallel: true}.Run(ctx, candidates)
}

// scalarGroups keeps true and false apart, because in "if and a b" flipping both can hide either.
func scalarGroups(candidates []*candidate) [][]*candidate {
	thorough, rest := lists.Partition(candidates, func(c *candidate) bool { return c.thorough })
	on, rest := lists.Partition(rest, func(c *candidate) bool { return c.value == true })
	off, rest := lists.Partition(rest, func(c *candidate) bool { return c.value == false })
	groups := slices.Collect(slices.Chunk(thorough, 1))
	for _, alike := range [][]*candidate{on, off, rest} {
		groups = slices.AppendSeq(groups, slices.Chunk(alike, groupSize))
	}
	return groups
}

// probeAlone goes through the other mutations of one key, until one shows an effect.
func (a *Analysis) probeAlone(ctx context.Context, c *candidate) {
	var variants []map[string]any
	try := func(value any) { variants = append(variants, values.Put(a.trace.User.Values, c.path, value)) }
	if value, ok := markStrings(c); ok && !c.markedAlone {
		try(value)
	}
	if value, ok := changeFirstDigits(c.value); ok {
		try(value)
	}
	if a.overridesSomething(c) {
		variants = append(variants, a.without(c))
	}
	for _, value := range opposites(c.value, c.index) {
		try(value)
	}
	for _, user := range variants {
		if c.changed() || ctx.Err() != nil {
			return
		}
		c.add(a.probe(user).evidence)
	}
}

// overridesSomething reports whether the user sets the key, so that leaving it out gives other values.
func (a *Analysis) overridesSomething(c *candidate) bool {
	if _, isSet := values.Lookup(a.trace.User.Values, c.path); !isSet {
		return false
	}
	node := a.trace.Find(c.path)
	if node == nil {
		return true
	}
	return len(node.Replaced) == 0 || !values.Equal(node.Replaced[0].Plain(), c.value)
}
