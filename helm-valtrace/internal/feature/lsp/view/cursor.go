package view

import (
	"cmp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// use is a mark in its app.
type use struct {
	mark
	app target.Target
}

// usesAt returns what each app makes of the key at a place. Where releases read the key, the apps that only
// deploy their declarations are left out.
func (v *View) usesAt(name string, at buffer.Place) (uses []use) {
	for _, r := range v.readingsOf(name) {
		if !r.app.IsRelease() && len(uses) > 0 && uses[0].app.IsRelease() {
			break
		}
		if m, found := r.markAt(name, at); found {
			uses = append(uses, use{m, r.app})
		}
	}
	return uses
}

// markAt takes the last key of the line that starts before the place, or else the first one.
func (r *reading) markAt(name string, at buffer.Place) (mark, bool) {
	onLine := lists.Filter(r.marks, func(m mark) bool { return m.at.Source == name && m.at.Line == at.Line })
	if len(onLine) == 0 {
		return mark{}, false
	}
	distance := func(m mark) int {
		if m.at.Column > at.Column {
			return at.Column + m.at.Column
		}
		return at.Column - m.at.Column
	}
	isCopy := func(m mark) int { return map[bool]int{true: 1}[m.at.Via == diag.ViaAnchor] }
	// A parameter such as a.b=c gives all its keys one place, and an item shares its place with its first key.
	return slices.MinFunc(onLine, func(a, b mark) int {
		return cmp.Or(distance(a)-distance(b), isCopy(a)-isCopy(b), len(b.route)-len(a.route))
	}), true
}

// routeOf returns where an entry lies in the app's values. The entry may be of a later text than the reading:
// the marks tell how the keys around it lead into the values.
func (r *reading) routeOf(name string, read *buffer.Buffer, entry *buffer.Entry) (values.Path, bool) {
	routes := map[string]values.Path{}
	for _, m := range r.marks {
		e, route := read.EntryAt(buffer.PlaceOf(m.at)), m.route
		for m.at.Source == name && m.at.Via != diag.ViaAnchor && e != nil && len(route) > 0 &&
			stepOf(e) == route[len(route)-1] {
			e, route = e.Parent, route[:len(route)-1]
			routes[e.ID] = route
		}
	}
	var below values.Path
	for ; entry != nil; entry = entry.Parent {
		if route, isKnown := routes[entry.ID]; isKnown {
			return route.Child(below...), true
		}
		below = slices.Insert(below, 0, stepOf(entry))
	}
	return nil, false
}

// stepOf is "" for a document.
func stepOf(e *buffer.Entry) string {
	if e.IsItem() {
		return references.Item
	}
	return e.Name
}
