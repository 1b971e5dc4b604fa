package probe

import (
	"slices"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// difference is a field of the baseline that a probe changed. An empty field is the whole object.
type difference struct {
	field manifest.Field
	// absent says that only the probe has it.
	absent bool
	// rewritten says that both have a scalar there, with other text.
	rewritten bool
}

// differences lists where a probe's object differs from the baseline's, as fields of the baseline.
func differences(base, probe manifest.Object) []difference {
	changes := manifest.DiffRenamed(base, probe)
	lostParts := map[string]bool{}
	for _, change := range changes {
		if change.Change == values.Removed {
			lostParts[change.Parent.String()] = true
		}
	}
	var found []difference
	for _, change := range changes {
		switch change.Change {
		case values.Changed, values.Removed:
			rewritten := values.KindOf(change.From) == values.Scalar && values.KindOf(change.To) == values.Scalar
			found = append(found, difference{field: change.FromField, rewritten: rewritten})
		case values.Added:
			// Beside a removal, an addition is taken for the same thing under another name.
			if !lostParts[change.Parent.String()] {
				found = append(found, addition(change))
			}
		case manifest.Reordered:
			inList := func(d difference) bool { return d.field.HasPrefix(change.Parent) }
			if !slices.ContainsFunc(found, inList) {
				found = append(found, difference{field: change.Parent})
			}
		}
	}
	return found
}

// addition points at the parent of what has no lasting name: a list item, or a key that the probe made up.
func addition(change manifest.FieldChange) difference {
	step := change.ToField[len(change.ToField)-1]
	if step.IsItem() || marker.MatchString(step.Name) {
		return difference{field: change.Parent}
	}
	return difference{field: change.Parent.Key(step.Name), absent: true}
}
