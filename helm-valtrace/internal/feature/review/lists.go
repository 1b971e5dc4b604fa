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
	if e.items == nil {
		e.items = compareItems(e.from, e.to)
	}
	if len(e.items.changes) == 0 {
		return cause
	}
	var from, to *values.Node
	var at diag.Origin
	change := e.items.behind(field)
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

// itemChanges are the differences between two lists.
type itemChanges struct {
	changes []manifest.FieldChange
	// bySides finds the first of them by its old and its new value.
	bySides map[[2]string]int
}

func sidesOf(change manifest.FieldChange) [2]string {
	return [2]string{fmt.Sprint(change.From), fmt.Sprint(change.To)}
}

func compareItems(from, to *values.Node) *itemChanges {
	changes := manifest.DiffFields(manifest.Object{"list": from.Plain()}, manifest.Object{"list": to.Plain()})
	items := &itemChanges{changes: changes, bySides: map[[2]string]int{}}
	for i, change := range slices.Backward(changes) {
		items.bySides[sidesOf(change)] = i
	}
	return items
}

func (items *itemChanges) behind(field manifest.FieldChange) manifest.FieldChange {
	i, isWhole := items.bySides[sidesOf(field)]
	if !isWhole {
		i = slices.IndexFunc(items.changes, func(change manifest.FieldChange) bool {
			return shows(field.From, change.From) && shows(field.To, change.To)
		})
	}
	return items.changes[max(0, i)]
}

// shows reports whether a value stands in a field, whole or as a part of its text. Nothing stands in every field.
func shows(field, value any) bool {
	return value == nil || strings.Contains(fmt.Sprint(field), fmt.Sprint(value))
}
