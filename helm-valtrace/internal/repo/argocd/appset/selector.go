package appset

import (
	"slices"

	"kustz-valtrace/shared/values"
)

// requirement is one condition of a label selector. Kubernetes' own type would refuse a path or a URL as a value.
type requirement struct {
	key string
	// allowed is nil when any value counts.
	allowed []string
	negated bool
}

func requirements(selector *values.Node) ([]requirement, error) {
	var all []requirement
	for key, text := range selector.PairsAt("matchLabels") {
		all = append(all, requirement{key: key, allowed: []string{text}})
	}
	for _, expression := range selector.ItemsAt("matchExpressions") {
		operator := expression.TextAt("operator")
		r := requirement{key: expression.TextAt("key"), negated: operator == "NotIn" || operator == "DoesNotExist"}
		r.allowed = expression.TextsAt("values")
		operators := []string{"In", "NotIn"}
		if r.allowed == nil {
			operators = []string{"Exists", "DoesNotExist"}
		}
		if !slices.Contains(operators, operator) {
			return nil, invalid(expression, "this is not a valid expression of a selector").
				Fix("use In or NotIn with values, and Exists or DoesNotExist without")
		}
		all = append(all, r)
	}
	return all, nil
}

func meets(labels map[string]string, all []requirement) bool {
	return !slices.ContainsFunc(all, func(r requirement) bool {
		value, found := labels[r.key]
		holds := found && (r.allowed == nil || slices.Contains(r.allowed, value))
		return holds == r.negated
	})
}

// selector returns the filter that stands beside a generator. The node may be nil.
func selector(node *values.Node) (func(parameters) bool, error) {
	all, err := requirements(node)
	return func(p parameters) bool { return len(all) == 0 || meets(flatten(p), all) }, err
}
