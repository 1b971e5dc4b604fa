package check

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// line finds where the user wrote a field. It gives the list items their names, under which their lines are recorded.
func (a App) line(object manifest.Object, field manifest.Field) diag.Origin {
	named := slices.Clone(field)
	for i, step := range field {
		if step.IsItem() {
			named[i].Name = manifest.ItemName(field[:i+1].In(object))
		}
	}
	return a.Cause(object.ID(), named)
}
