package lint

import (
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// vocabulary knows which keys a chart has a use for, and remembers what it has looked up.
// Its methods take routes: paths in which references.Item steps into a list.
type vocabulary struct {
	trace        *provenance.Trace
	reads        *references.Index
	schemas      *schema.Set
	cache        *Cache
	dictionaries map[string]*dictionary
	homes        map[string]map[string][]string
	// everyName holds the keys of the values.yaml files, at any depth.
	everyName map[string]bool
}

func newVocabulary(t *provenance.Trace, reads *references.Index, schemas *schema.Set, cache *Cache) *vocabulary {
	return &vocabulary{
		trace: t, reads: reads, schemas: schemas, cache: cache,
		dictionaries: map[string]*dictionary{}, homes: map[string]map[string][]string{},
	}
}

// views lists a route as each chart knows it. A global counts for every chart that it is handed down to.
func (v *vocabulary) views(route values.Path) []provenance.View {
	var views []provenance.View
	for _, place := range v.trace.Reach(route) {
		views = append(views, v.trace.Views(place)...)
	}
	return views
}

// defaults returns what the charts have at a route.
func (v *vocabulary) defaults(route values.Path) []*values.Node {
	var found []*values.Node
	for _, view := range v.views(route) {
		found = appendAt(found, v.trace.Chart.Defaults[view.Chart.Prefix], view.Path)
	}
	if len(route) == 0 {
		return found
	}
	// What import-values brings is in no values.yaml under this name.
	for _, place := range v.trace.Reach(route) {
		for _, part := range v.trace.Merged(v.trace.Root.Find(place[:len(place)-1]...)) {
			if node := part.Fields[place[len(place)-1]]; node != nil && part.Origin.Kind == diag.Chart {
				found = append(found, node)
			}
		}
	}
	return found
}

// maxExamples is how many items of a chart's own list are taken as examples of what an item holds.
const maxExamples = 20

func appendAt(found []*values.Node, node *values.Node, route values.Path) []*values.Node {
	switch {
	case node == nil:
		return found
	case len(route) == 0:
		return append(found, node)
	case route[0] != references.Item:
		return appendAt(found, node.Fields[route[0]], route[1:])
	}
	for _, item := range node.Items[:min(maxExamples, len(node.Items))] {
		found = appendAt(found, item, route[1:])
	}
	return found
}

func (v *vocabulary) outline(chart *engine.Chart) *outline {
	return v.cache.outlines.Get(chart, func() *outline { return readOutline(string(chart.File("values.yaml"))) })
}

// known returns the names that a default, a schema, a template, a condition or a comment has in the map at a route.
func (v *vocabulary) known(route values.Path) *dictionary {
	id := route.String()
	if v.dictionaries[id] != nil {
		return v.dictionaries[id]
	}
	var names, commented []string
	for _, node := range v.defaults(route) {
		names = append(names, node.Names()...)
	}
	for _, view := range v.views(route) {
		names = append(names, v.schemas.Names(view.Chart, view.Path)...)
		if key := v.outline(view.Chart).find(view.Path); key != nil {
			commented = append(commented, slices.Sorted(maps.Keys(key.below))...)
		}
	}
	for _, sub := range v.trace.Subcharts {
		for _, key := range append(sub.Switches(), sub.Path) {
			if len(key) > len(route) && key.HasPrefix(route) {
				names = append(names, key[len(route)])
			}
		}
	}
	names = slices.Concat(names, v.reads.Names(route), commented)
	v.dictionaries[id] = newDictionary(slices.DeleteFunc(names, func(name string) bool { return name == references.Item }))
	return v.dictionaries[id]
}

// knows is known for one key. It looks at the cheap sources first, as most keys are in them.
func (v *vocabulary) knows(route values.Path) bool {
	parent, name := split(route)
	return name == "global" || len(v.defaults(route)) > 0 ||
		v.reads.Of(route) == references.Named || v.known(parent).has[name]
}

// allows reports whether a schema takes any name at a route, or mentions does.
func (v *vocabulary) allows(route values.Path) bool {
	return v.mentions(route) || slices.ContainsFunc(v.views(route), func(view provenance.View) bool {
		return len(view.Path) > 0 && v.schemas.Knows(view.Chart, view.Path)
	})
}

// mentions reports whether a comment somewhere in a key's map has its name.
func (v *vocabulary) mentions(route values.Path) bool {
	return slices.ContainsFunc(v.views(route), func(view provenance.View) bool {
		if len(view.Path) == 0 {
			return false
		}
		parent, name := split(view.Path)
		key := v.outline(view.Chart).find(parent)
		return key != nil && key.mentioned[name]
	})
}

// isWord reports whether a values.yaml has a name anywhere, so that it is hardly a misspelling of another.
func (v *vocabulary) isWord(name string) bool {
	if v.everyName == nil {
		v.everyName = map[string]bool{}
		for _, chart := range v.trace.Chart.All() {
			v.outline(chart).addNames(v.everyName)
		}
	}
	return v.everyName[name]
}

func (o *outline) addNames(names map[string]bool) {
	for name, key := range o.below {
		names[name] = true
		key.addNames(names)
	}
}

// siblingsWith lists the keys of the map at a route that have a key of this name under them.
func (v *vocabulary) siblingsWith(route values.Path, name string) []string {
	id := route.String()
	if v.homes[id] == nil {
		v.homes[id] = map[string][]string{}
		for _, sibling := range v.known(route).names {
			for _, below := range v.known(route.Child(sibling)).names {
				v.homes[id][below] = append(v.homes[id][below], sibling)
			}
		}
	}
	return v.homes[id][name]
}

func split(route values.Path) (parent values.Path, name string) {
	return route[:len(route)-1], route[len(route)-1]
}
