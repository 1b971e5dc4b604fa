package review

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Pair is one app in the base and today. A side that does not have it is nil.
type Pair[T any] struct{ From, To *T }

// Latest is today's side or, for an app that is gone, the base's.
func (p Pair[T]) Latest() *T { return cmp.Or(p.To, p.From) }

// Key spells something by which an app is recognised on the other side. It is "" for an app that lacks it.
type Key[T any] func(app *T, inBase bool) string

// PairApps tries each key in turn on the apps that are left. It pairs two that have a key in common, unless a third
// has it too. The pairs are in the order of after, followed by the apps that are gone.
func PairApps[T any](before, after []*T, keys ...Key[T]) []Pair[T] {
	before, left := slices.Clone(before), slices.Clone(after)
	counterpart := map[*T]*T{}
	isPaired := func(app *T) bool { return counterpart[app] != nil }
	for _, key := range keys {
		if len(before) == 0 {
			break // a key may be dear
		}
		old := lists.GroupBy(before, func(app *T) string { return key(app, true) })
		for name, now := range lists.GroupBy(left, func(app *T) string { return key(app, false) }) {
			if name != "" && len(now) == 1 && len(old[name]) == 1 {
				counterpart[now[0]], counterpart[old[name][0]] = old[name][0], now[0]
			}
		}
		before, left = slices.DeleteFunc(before, isPaired), slices.DeleteFunc(left, isPaired)
	}
	pairs := lists.Map(after, func(app *T) Pair[T] { return Pair[T]{From: counterpart[app], To: app} })
	for _, app := range before {
		pairs = append(pairs, Pair[T]{From: app})
	}
	return pairs
}

// NewApp returns the report of an app with nothing in it yet, whose lists are not nil.
func NewApp(existed, exists bool) App {
	app := App{
		Change: values.Changed, Changes: []Value{}, Objects: []objectdiff.Object{},
		Ineffective: []Ineffective{}, Renamed: []Renamed{}, Findings: diag.List{},
	}
	switch {
	case !existed:
		app.Change = values.Added
	case !exists:
		app.Change = values.Removed
	}
	return app
}

// HasNews is false for an app in whose files only comments or the layout have changed.
func (a *App) HasNews() bool {
	return a.Change != values.Changed || a.Failed || a.Replaces != "" || a.Upgrade != nil ||
		len(a.Changes)+len(a.Objects)+len(a.Ineffective)+len(a.Findings)+len(a.Notes) > 0
}

// NewFindings returns, in order, the findings of an app that the base does not have. Each finding of the base
// excuses one of today's, wherever its line has moved.
func NewFindings(before, after diag.List) diag.List {
	return unmatched(before, after, isRepeated, isSame)
}

// NewProblems is NewFindings for those that belong to no app. A key means nothing beyond its own file there.
func NewProblems(before, after diag.List) diag.List { return unmatched(before, after, isRepeated) }

func unmatched(before, after diag.List, tests ...func(a, b *diag.Finding) bool) diag.List {
	after = after.Sorted()
	fresh := diag.List{}
	for i, match := range manifest.Match(after, before.Sorted(), tests...) {
		if match == manifest.NoMatch {
			fresh = append(fresh, after[i])
		}
	}
	return fresh
}

// isSame goes by the key where there is one, because a message may hold a value or a line that has moved.
func isSame(a, b *diag.Finding) bool {
	return a.Rule == b.Rule && a.Severity == b.Severity && a.Key == b.Key && (a.Key != "" || a.Message == b.Message)
}

func isRepeated(a, b *diag.Finding) bool {
	return isSame(a, b) && a.Message == b.Message && a.Origin.Source == b.Origin.Source
}
