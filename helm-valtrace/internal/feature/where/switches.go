package where

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"kustz-valtrace/shared/values"
)

// mostGuardSets bounds the sets of conditions that are tried for one key.
const mostGuardSets = 3

// setting is a value for a key.
type setting struct {
	key   values.Path
	value any
	// isForSubchart marks the switch of a subchart that the key lies in.
	isForSubchart bool
}

// String is the key alone for a switch that must be on, and else KEY=VALUE.
func (s setting) String() string {
	if s.value == true {
		return s.key.String()
	}
	return fmt.Sprintf("%s=%v", s.key, s.value)
}

func treeOf(settings []setting) map[string]any {
	tree := map[string]any{}
	for _, s := range settings {
		tree = loader.MergeMaps(tree, nested(s.key, s.value))
	}
	return tree
}

func labelOf(settings []setting) string { return strings.Join(spell(settings), ",") }

func spell(settings []setting) []string {
	words := make([]string, len(settings))
	for i, s := range settings {
		words[i] = s.String()
	}
	return words
}

// switchSets returns the sets of switches to try a key with: those of its subcharts, then those of the maps above
// it too, and then also the conditions that stand around the field in a template.
func (f *finder) switchSets(c candidate) [][]setting {
	subcharts := f.subchartSwitches(c.key)
	above := f.switchesAbove(c.key, subcharts)
	sets := [][]setting{subcharts}
	add := func(set []setting) {
		isSame := func(other []setting) bool { return labelOf(other) == labelOf(set) }
		if !slices.ContainsFunc(sets, isSame) {
			sets = append(sets, set)
		}
	}
	add(above)
	for _, m := range c.mentions {
		if len(sets) == 2+mostGuardSets {
			break
		}
		set := slices.Clone(above)
		for _, guard := range m.guards {
			key := f.resolve(guard, c.key)
			isThere := func(s setting) bool { return s.key.Equal(key) }
			if key != nil && !key.Equal(c.key) && !slices.ContainsFunc(set, isThere) {
				set = append(set, setting{key: key, value: guard.value})
			}
		}
		add(set)
	}
	return sets
}

// subchartSwitches returns the switches of the subcharts that a key lies in, and that are off.
func (f *finder) subchartSwitches(key values.Path) []setting {
	var switches []setting
	for _, sub := range f.Trace.Subcharts {
		if !sub.Enabled && key.HasPrefix(sub.Path) && sub.DecidedBy != nil {
			switches = append(switches, setting{key: sub.DecidedBy.Path, value: true, isForSubchart: true})
		}
	}
	return switches
}

// switchesAbove adds the switches that are off in the maps on the way to a key.
func (f *finder) switchesAbove(key values.Path, switches []setting) []setting {
	switches = slices.Clone(switches)
	add := func(key values.Path) {
		if !slices.ContainsFunc(switches, func(s setting) bool { return s.key.Equal(key) }) {
			switches = append(switches, setting{key: key, value: true})
		}
	}
	for depth := 1; depth <= len(key); depth++ {
		for _, name := range []string{"enabled", "enable", "create"} {
			toggle := key[:depth].Child(name)
			if current, _ := values.Lookup(f.values, toggle); current == false && !toggle.Equal(key) {
				add(toggle)
			}
		}
	}
	return switches
}

// resolve finds the key that a condition tests, nearest to another key. It is nil if the condition holds already,
// or if it tests something that is no switch.
func (f *finder) resolve(guard setting, near values.Path) values.Path {
	for depth := len(near) - 1; depth >= 0; depth-- {
		above, _ := f.valueOf(near[:depth]).(map[string]any)
		current, isThere := values.Lookup(above, guard.key)
		if !isThere {
			continue
		}
		if reflect.TypeOf(current) != reflect.TypeOf(guard.value) || current == guard.value {
			return nil
		}
		return near[:depth].Child(guard.key...)
	}
	return nil
}
