package impact

import (
	"context"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/reads"
	"kustz-valtrace/shared/values"
)

const (
	// groupSize is how many booleans or numbers change in one render. Most of a chart's defaults decide nothing.
	groupSize = 12
	// A group of fewKeys that has to be taken apart is tried key by key: halving it would cost more.
	fewKeys = 4
)

// subject is a key under test, and the evidence so far.
type subject struct {
	index int
	path  values.Path
	value any
	// thorough keys get every variant on their own before they count as deciding nothing:
	// in a group, one change can hide another.
	thorough bool
	read     reads.Verdict

	hits                     []hit
	outside, refused, failed bool
	// markedAlone saves a render that a group of one has made.
	markedAlone bool
}

func (s *subject) marked() (any, bool) { return marked(s.value, s.index) }
func (s *subject) nudged() (any, bool) { return nudged(s.value) }
func (s *subject) matters() bool       { return len(s.hits) > 0 || s.outside }

func (s *subject) note(o outcome) {
	s.hits, s.outside = append(s.hits, o.hits...), s.outside || o.outside
	s.refused, s.failed = s.refused || o.refused, s.failed || o.failed
}

func each[T any](items []T, work func(T)) {
	var working sync.WaitGroup
	for _, item := range items {
		working.Go(func() { work(item) })
	}
	working.Wait()
}

func those(subjects []*subject, test func(*subject) bool) []*subject {
	return slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return !test(s) })
}

func has(variant func(*subject) (any, bool)) func(*subject) bool {
	return func(s *subject) bool { _, ok := variant(s); return ok }
}

// search gathers the evidence, in as few renders as it can.
func (a *Analysis) search(ctx context.Context, subjects []*subject) {
	subjects = a.dismissUnread(ctx, subjects)
	// A list may hold both text and numbers, so its two variants take turns.
	textOnly := func(s *subject) bool { return has((*subject).marked)(s) && !has((*subject).nudged)(s) }
	each([]func(){
		func() { a.markTogether(ctx, those(subjects, textOnly)) },
		func() {
			others := those(subjects, func(s *subject) bool { return !textOnly(s) })
			a.markTogether(ctx, those(others, has((*subject).marked)))
			each(nudgeGroups(those(others, has((*subject).nudged))), func(group []*subject) { a.nudgeTogether(ctx, group) })
		},
	}, func(work func()) { work() })
	each(those(subjects, func(s *subject) bool { return !s.matters() && (s.thorough || s.failed) }), func(s *subject) { a.tryAlone(ctx, s) })
}

// dismissUnread drops the keys that the text of the templates cannot reach, once a render without them all agrees.
func (a *Analysis) dismissUnread(ctx context.Context, subjects []*subject) []*subject {
	unread := those(subjects, func(s *subject) bool { return s.read == reads.Unread })
	if len(unread) == 0 {
		return subjects
	}
	o := a.probe(ctx, a.with(unread, func(s *subject) (any, bool) {
		value, _ := s.marked()
		if value, _ = nudged(value); values.Equal(value, s.value) {
			return opposites(value, s.index)[0], true
		}
		return value, true
	}))
	if o.failed || o.changed() {
		return subjects
	}
	return those(subjects, func(s *subject) bool { return s.read != reads.Unread })
}

// markTogether settles strings in one render, if taking the markers out of it gives the baseline again.
func (a *Analysis) markTogether(ctx context.Context, group []*subject) {
	if len(group) == 0 {
		return
	}
	switch o := a.probe(ctx, a.with(group, (*subject).marked)); {
	case len(group) == 1:
		group[0].note(o)
		group[0].markedAlone = true
	case o.failed || o.unexplained:
		each(halves(group), func(part []*subject) { a.markTogether(ctx, part) })
	default:
		for _, s := range group {
			s.hits = append(s.hits, o.marked[s.index]...)
		}
	}
}

func halves(group []*subject) [][]*subject {
	if len(group) <= fewKeys {
		return slices.Collect(slices.Chunk(group, 1))
	}
	return slices.Collect(slices.Chunk(group, (len(group)+1)/2))
}

// nudgeGroups keeps true and false apart, because in "if and a b" flipping both can hide either.
func nudgeGroups(subjects []*subject) [][]*subject {
	groups := slices.Collect(slices.Chunk(those(subjects, func(s *subject) bool { return s.thorough }), 1))
	for _, kind := range []func(any) bool{
		func(value any) bool { return value == true },
		func(value any) bool { return value == false },
		func(value any) bool { return value != true && value != false },
	} {
		groups = slices.AppendSeq(groups, slices.Chunk(those(subjects, func(s *subject) bool { return !s.thorough && kind(s.value) }), groupSize))
	}
	return groups
}

func (a *Analysis) nudgeTogether(ctx context.Context, group []*subject) {
	switch o := a.probe(ctx, a.with(group, (*subject).nudged)); {
	case len(group) == 1:
		group[0].note(o)
	case o.failed || o.changed():
		each(halves(group), func(part []*subject) { a.nudgeTogether(ctx, part) })
	}
}

// tryAlone goes through the other variants of one key, until one shows an effect.
func (a *Analysis) tryAlone(ctx context.Context, s *subject) {
	var variants []map[string]any
	add := func(value any, ok bool) {
		if ok {
			variants = append(variants, values.Put(a.trace.User.Values, s.path, value))
		}
	}
	if !s.markedAlone {
		add(s.marked())
	}
	add(redigited(s.value))
	if _, isBool := s.value.(bool); !isBool && a.overridesSomething(s) {
		variants = append(variants, values.Without(a.trace.User.Values, s.path))
	}
	for _, value := range opposites(s.value, s.index) {
		add(value, true)
	}
	for _, user := range variants {
		if s.note(a.probe(ctx, user)); s.matters() {
			return
		}
	}
}

// overridesSomething reports whether the user sets the key, so that leaving it out gives other values.
func (a *Analysis) overridesSomething(s *subject) bool {
	if _, isSet := values.Lookup(a.trace.User.Values, s.path); !isSet {
		return false
	}
	node := a.trace.Find(s.path)
	if node == nil {
		return true
	}
	i := slices.IndexFunc(node.Replaced, func(n *values.Node) bool { return !n.Origin.IsUser() })
	return i < 0 || !values.Equal(node.Replaced[i].Plain(), s.value)
}
