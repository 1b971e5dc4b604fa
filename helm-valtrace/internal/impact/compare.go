package impact

import (
	"slices"

	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/values"
)

// difference is a field that a probe changed. An empty field is the whole object.
type difference struct {
	field manifest.Field
	// absent says that only the probe has it.
	absent bool
	// rewritten says that both have a scalar there, with other text.
	rewritten bool
}

func into(field manifest.Field, name string, index int) manifest.Field {
	return append(slices.Clip(field), manifest.Step{Name: name, Index: index})
}

// same compares the text of scalars and not their type: a marker turns a number into a string.
func same(a, b *values.Node) bool {
	if max(a.Kind, b.Kind) <= values.Scalar {
		return a.Text == b.Text
	}
	if a.Kind != b.Kind || len(a.Fields) != len(b.Fields) || !slices.EqualFunc(a.Items, b.Items, same) {
		return false
	}
	for name, field := range a.Fields {
		if other := b.Fields[name]; other == nil || !same(field, other) {
			return false
		}
	}
	return true
}

// differences lists where a probe's object differs from the baseline's. Unlike a diff for people,
// it must see through renames, because names are what many values decide.
func differences(found []difference, at manifest.Field, base, probe *values.Node) []difference {
	switch {
	case same(base, probe):
		return found
	case base.Kind == values.Map && probe.Kind == values.Map:
		return mapDifferences(found, at, base, probe)
	case base.Kind != values.List || probe.Kind != values.List || len(base.Items) == 0:
		return append(found, difference{field: at, rewritten: base.Kind == values.Scalar && probe.Kind == values.Scalar})
	}
	matches := pair(base.Items, probe.Items, same,
		func(a, b *values.Node) bool { return textAt(a, "name") != "" && textAt(a, "name") == textAt(b, "name") },
		func(_, _ *values.Node) bool { return len(base.Items) == len(probe.Items) })
	before := len(found)
	for i, j := range matches {
		if j < 0 {
			found = append(found, difference{field: into(at, "", i)})
		} else {
			found = differences(found, into(at, "", i), base.Items[i], probe.Items[j])
		}
	}
	// The probe has more items, or another order.
	if len(found) == before || len(probe.Items) > len(base.Items) && !slices.Contains(matches, -1) {
		found = append(found, difference{field: at})
	}
	return found
}

func mapDifferences(found []difference, at manifest.Field, base, probe *values.Node) []difference {
	renamed := false
	for _, name := range base.Names() {
		if other := probe.Fields[name]; other != nil {
			found = differences(found, into(at, name, -1), base.Fields[name], other)
		} else {
			found, renamed = append(found, difference{field: into(at, name, -1)}), true
		}
	}
	for _, name := range probe.Names() {
		switch {
		case base.Fields[name] != nil || renamed:
		case marker.MatchString(name):
			found = append(found, difference{field: at}) // a key of the probe's own making
		default:
			found = append(found, difference{field: into(at, name, -1), absent: true})
		}
	}
	return found
}
