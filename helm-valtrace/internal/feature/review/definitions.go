package review

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// behind moves a cause whose line was not edited to the one that was: an alias or its anchor, the definition of a
// variable in the value, or the rule that leaves the file out.
// from and to are the value's sides, and may be nil.
func (c *comparison) behind(cause manifest.Cause, from, to *values.Node) manifest.Cause {
	if c.Sides == nil {
		return cause
	}
	var written, deleted []diag.Origin
	if !c.Sides.IsEdited(cause.Origin) {
		if written, deleted = c.editedAliases(from, to); len(written)+len(deleted) == 0 {
			written, deleted = report.EditedDefinitions(c.Sides, from, to)
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(c.To.Rules)), slices.Sorted(maps.Keys(c.From.Rules))) {
		isIt := cause.Origin.Source == name || cause.Origin.Source == c.Sides.BaseOrigin(diag.InFile(name)).Source
		if isIt && !c.Sides.IsEdited(cause.Origin) {
			written, deleted = report.EditedRules(c.Sides, c.From.Rules, c.To.Rules, name)
		}
	}
	switch {
	case len(written) > 0:
		cause.Origin = written[0]
	case len(deleted) > 0:
		cause.Origin = c.InBase(deleted[0])
	}
	return cause
}

// editedAliases returns the edited lines of a value that either side has through an alias.
func (c *comparison) editedAliases(from, to *values.Node) (written, deleted []diag.Origin) {
	isAliased := func(node *values.Node) bool {
		return node != nil && node.Contains(func(part *values.Node) bool { return part.Alias != nil })
	}
	if !isAliased(from) && !isAliased(to) {
		return nil, nil
	}
	if to != nil {
		written = report.EditedOrigins(to, c.Sides.IsWritten)
	}
	if from != nil {
		deleted = report.EditedOrigins(from, c.Sides.IsDeleted)
	}
	return written, deleted
}
