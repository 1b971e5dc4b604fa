package review

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// placeInList returns an edit's cause. A list is one key of many lines, so there it names the edited line whose value
// the field shows, or else the first edited line.
func (c *comparison) placeInList(e *edit, field manifest.FieldChange) manifest.Cause {
	cause := e.cause
	if e.from == nil || e.to == nil || e.to.Kind != values.List || e.from.Origin.Source != e.to.Origin.Source {
		return c.behind(cause, e.from, e.to)
	}
	wrap := func(list *values.Node) manifest.Object { return manifest.Object{"list": list.Plain()} }
	changes := manifest.DiffFields(wrap(e.from), wrap(e.to))
	if len(changes) == 0 {
		return cause
	}
	shown := slices.IndexFunc(changes, func(change manifest.FieldChange) bool {
		return shows(field.From, change.From) && shows(field.To, change.To)
	})
	var from, to *values.Node
	var at diag.Origin
	change := changes[max(0, shown)]
	if change.Change != values.Added && change.FromField != nil {
		from = change.FromField[1:].NodeIn(e.from)
	}
	if change.Change == values.Removed {
		at = c.InBase(from.Origin)
	} else {
		to = change.ToField[1:].NodeIn(e.to)
		at = to.Origin
	}
	if at.Line > 0 {
		cause.Origin = at
	}
	return c.behind(cause, from, to)
}

// shows reports whether a value stands in a field, whole or as a part of its text. Nothing stands in every field.
func shows(field, value any) bool {
	return value == nil || strings.Contains(fmt.Sprint(field), fmt.Sprint(value))
}
