package resourceset

import (
	"cmp"
	"fmt"
	"hash/adler32"
	"slices"
	"strings"
	"unicode"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// maxPermutations is the operator's limit.
const maxPermutations = 10_000

// unknownID stands for the id of a static provider.
const unknownID = "\x00id"

// supply is the inputs of the set itself, or of one provider.
type supply struct {
	name   string
	inputs []*values.Node
}

// combine returns a map for each round of the templates.
func combine(set *values.Node, providers []*values.Node) ([]*values.Node, error) {
	supplies := []supply{supplyOf(set, set.ItemsAt("spec", "inputs"))}
	byName := func(a, b *values.Node) int {
		return cmp.Compare(a.TextAt("metadata", "name"), b.TextAt("metadata", "name"))
	}
	for _, provider := range slices.SortedFunc(slices.Values(providers), byName) {
		defaults := cmp.Or(provider.Find("spec", "defaultValues"), values.FromPlain(map[string]any{}, provider.Origin))
		input := defaults.WithField("id", values.FromPlain(unknownID, provider.Origin))
		supplies = append(supplies, supplyOf(provider, []*values.Node{input}))
	}
	switch strategy := set.Find("spec", "inputStrategy"); strategy.TextAt("name") {
	case "", "Flatten":
		return lists.FlatMap(supplies, func(s supply) []*values.Node { return s.inputs }), nil
	case "Permute":
		return permute(supplies, strategy)
	default:
		return nil, invalid(strategy.Origin, "the Flux operator has no such strategy").Fix("write Flatten or Permute")
	}
}

func supplyOf(owner *values.Node, inputs []*values.Node) supply {
	s := supply{name: owner.TextAt("metadata", "name")}
	reference := values.FromPlain(map[string]any{
		"apiVersion": Group + "/v1", "kind": owner.TextAt("kind"),
		"name": s.name, "namespace": owner.TextAt("metadata", "namespace"),
	}, cmp.Or(owner.Find("metadata", "name"), owner).Origin)
	for _, input := range inputs {
		input = input.WithField("provider", reference)
		input.Kind = values.Map // an empty item is null
		s.inputs = append(s.inputs, input)
	}
	return s
}

// permute takes one input of each supply in every way, each under the name of its supply.
func permute(supplies []supply, strategy *values.Node) ([]*values.Node, error) {
	if strategy.TextAt("includeEmptyProviders") != "true" {
		supplies = slices.DeleteFunc(supplies, func(s supply) bool { return len(s.inputs) == 0 })
	}
	if len(supplies) == 0 {
		return nil, nil
	}
	all, ids := []*values.Node{values.FromPlain(map[string]any{}, strategy.Origin)}, []string{""}
	for _, s := range supplies {
		if len(all)*len(s.inputs) > maxPermutations {
			return nil, invalid(strategy.Origin, "the inputs have more than %d permutations", maxPermutations)
		}
		var next []*values.Node
		var nextIDs []string
		for i, partial := range all {
			for j, input := range s.inputs {
				next = append(next, partial.WithField(keyOf(s.name), input))
				nextIDs = append(nextIDs, fmt.Sprintf("%s/%s=%d", ids[i], keyOf(s.name), j))
			}
		}
		all, ids = next, nextIDs
	}
	for i, id := range ids {
		sum := adler32.Checksum([]byte(strings.TrimPrefix(id, "/")))
		all[i] = all[i].WithField("id", values.FromPlain(fmt.Sprint(sum), strategy.Origin))
	}
	return all, nil
}

// keyOf turns an object's name into one that a template can write after a dot.
func keyOf(name string) string { return strings.Join(strings.FieldsFunc(name, unicode.IsPunct), "_") }
