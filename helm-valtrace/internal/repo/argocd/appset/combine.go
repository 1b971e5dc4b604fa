package appset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"dario.cat/mergo"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// matrix pairs each set of its first generator with each of its second, which is a template over the first's.
func (x *expansion) matrix(ctx context.Context, generator *values.Node, depth int) ([]generated, error) {
	inner := generator.ItemsAt("generators")
	if len(inner) != 2 {
		return nil, invalid(generator, "a matrix takes two generators, and this has %d", len(inner)).
			Fix("nest another matrix to combine more")
	}
	firsts, err := x.generate(ctx, inner[0], depth)
	if err != nil {
		return nil, err
	}
	var sets []generated
	for _, first := range firsts {
		f := filling{renderer: x.renderer, parameters: first.parameters, defersValues: !x.controller.FillsValuesEarly}
		filled := f.node(inner[1], nil)
		if f.err != nil {
			return nil, f.err
		}
		seconds, err := x.generate(ctx, filled, depth)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			both, err := x.pair(first.parameters, second.parameters)
			if err != nil {
				return nil, invalid(generator, "%v", err).Fix("rename one, or give a git generator a pathParamPrefix")
			}
			sets = append(sets, generated{both, slices.Concat(first.inputs, second.inputs)})
		}
	}
	return sets, nil
}

// pair joins two sets. With Go templates the first one wins, and otherwise they must agree.
func (x *expansion) pair(first, second parameters) (parameters, error) {
	both := parameters{}
	if x.renderer.goTemplate {
		return both, errors.Join(override(both, second), override(both, first))
	}
	for name, value := range first {
		both[name] = fmt.Sprint(value)
	}
	for _, name := range lists.Keys(second) {
		text := fmt.Sprint(second[name])
		if earlier, found := both[name]; found && earlier != text {
			return nil, fmt.Errorf("the two generators give different values for %s", name)
		}
		both[name] = text
	}
	return both, nil
}

// override merges in depth, with the library that Argo CD uses.
func override(weak, strong parameters) error {
	if mergo.Merge(&weak, strong, mergo.WithOverride) != nil {
		return errors.New("the generators' parameters cannot be merged")
	}
	return nil
}

// merge lays later generators over the sets of the first that have the same merge keys.
func (x *expansion) merge(ctx context.Context, generator *values.Node, depth int) ([]generated, error) {
	inner, keys := generator.ItemsAt("generators"), generator.ItemsAt("mergeKeys")
	if len(inner) < 2 || len(keys) == 0 {
		return nil, invalid(generator, "a merge takes mergeKeys and at least two generators").Fix("add what is missing")
	}
	var sets []generated
	var base map[string]*generated
	for i, entry := range inner {
		made, err := x.generate(ctx, entry, depth)
		if err != nil {
			return nil, err
		}
		keyed, unique := byMergeKey(made, keys)
		if !unique {
			return nil, invalid(entry, "two of this generator's parameter sets have the same merge keys").
				Fix("add a key to mergeKeys that tells them apart; with goTemplate, a key cannot be a dotted path")
		}
		if i == 0 {
			sets, base = made, keyed
			continue
		}
		for key, strong := range keyed {
			weak := base[key]
			if weak == nil {
				continue
			}
			weak.inputs = slices.Concat(weak.inputs, strong.inputs)
			if !x.renderer.goTemplate {
				maps.Copy(weak.parameters, strong.parameters)
			} else if err := override(weak.parameters, strong.parameters); err != nil {
				return nil, invalid(entry, "%v", err).Fix("give a parameter the same type in every generator")
			}
		}
	}
	return sets, nil
}

func byMergeKey(sets []generated, keys []*values.Node) (keyed map[string]*generated, unique bool) {
	keyed = make(map[string]*generated, len(sets))
	for i, g := range sets {
		key := lists.Map(keys, func(name *values.Node) any { return g.parameters[name.Text] })
		text, _ := json.Marshal(key) // parameters come from JSON
		keyed[string(text)] = &sets[i]
	}
	return keyed, len(keyed) == len(sets)
}
