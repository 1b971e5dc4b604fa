package engine

import (
	"fmt"
	"maps"
	"slices"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"kustz-valtrace/shared/values"
)

// merger is a model of Helm's merge, for the releases whose rules are not those of a linked one, and for experiments.
// Like Helm it works in place, and where a map is shared that shows in the result.
type merger struct {
	// handsNullsDown leaves the nulls under a subchart's key for that subchart's defaults.
	handsNullsDown bool
	// spreadsNulls writes a null into the weaker map too, so that it counts where that has no such key.
	spreadsNulls bool
	// keepsIdleNulls lets a nested null stay if it removes no value.
	keepsIdleNulls bool
	// dropsDefaultNulls takes the nulls out of a chart's own defaults.
	dropsDefaultNulls bool
	// copiesAliases gives each alias of a chart its own list of dependencies.
	copiesAliases bool
}

type table = map[string]any

// nulls says what a merge does with them.
type nulls bool

const (
	applyNulls nulls = false
	keepNulls  nulls = true
)

// coalesce returns the given values over the defaults of a chart and its subcharts.
func (m merger) coalesce(chart *chartv2.Chart, given table, mode nulls) (table, error) {
	tree := values.Clone(given)
	return tree, m.fill(tree, chart, mode, values.Clone)
}

// fill works in place. take copies what counts of a chart's defaults.
func (m merger) fill(tree table, chart *chartv2.Chart, mode nulls, take func(table) table) error {
	m.addDefaults(tree, take(chart.Values), chart, mode)
	for _, sub := range chart.Dependencies() {
		if _, isSet := tree[sub.Name()]; !isSet {
			tree[sub.Name()] = table{}
		}
		below, isMap := tree[sub.Name()].(table)
		if !isMap {
			return fmt.Errorf("type mismatch on %s", sub.Name())
		}
		m.handGlobalsDown(tree, below)
		if err := m.fill(below, sub, mode, take); err != nil {
			return err
		}
	}
	return nil
}

func (m merger) addDefaults(tree, own table, chart *chartv2.Chart, mode nulls) {
	for name, fallback := range own {
		given, isSet := tree[name]
		givenMap, isMap := given.(table)
		defaults, hasDefaults := fallback.(table)
		isSubchart := slices.ContainsFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == name })
		below := mode || nulls(isSet && isSubchart && m.handsNullsDown)
		if m.dropsDefaultNulls && below == applyNulls {
			dropNulls(defaults)
		}
		switch {
		case !isSet && fallback == nil && m.dropsDefaultNulls && mode == applyNulls:
		case !isSet:
			tree[name] = fallback
		case given == nil && mode == applyNulls:
			delete(tree, name)
		case isMap && hasDefaults:
			m.overlay(givenMap, defaults, below)
		}
	}
}

func dropNulls(tree table) {
	for name, value := range tree {
		if below, isMap := value.(table); isMap {
			dropNulls(below)
		} else if value == nil {
			delete(tree, name)
		}
	}
}

// overlay fills the stronger map from the weaker one.
func (m merger) overlay(strong, weak table, mode nulls) table {
	if strong == nil || weak == nil {
		return strong
	}
	var removed []string
	for name, value := range strong {
		if value != nil {
			continue
		}
		lost, isContested := weak[name]
		if m.spreadsNulls {
			weak[name], isContested = nil, true
		}
		if mode == applyNulls && isContested && (lost != nil || !m.keepsIdleNulls) {
			removed = append(removed, name)
		}
	}
	for name, fallback := range weak {
		value, isSet := strong[name]
		strongMap, isMap := value.(table)
		if weakMap, hasMap := fallback.(table); isMap && hasMap {
			m.overlay(strongMap, weakMap, mode)
		} else if !isSet {
			strong[name] = fallback
		}
	}
	for _, name := range removed {
		delete(strong, name)
	}
	return strong
}

// handGlobalsDown lets a parent's globals win, except where only one of the two values is a map.
func (m merger) handGlobalsDown(parent, sub table) {
	outer, inner := globalsOf(parent), globalsOf(sub)
	if outer == nil || inner == nil {
		return
	}
	for name, value := range outer {
		own, isSet := inner[name]
		ownMap, hasMap := own.(table)
		switch outerMap, isMap := value.(table); {
		case isSet && isMap != hasMap:
		case isMap:
			inner[name] = m.overlay(maps.Clone(outerMap), ownMap, keepNulls)
		default:
			inner[name] = value
		}
	}
	sub["global"] = inner
}

// globalsOf returns nil if the key holds something else than a map.
func globalsOf(tree table) table {
	value, isSet := tree["global"]
	if !isSet {
		return table{}
	}
	globals, _ := value.(table)
	return globals
}
