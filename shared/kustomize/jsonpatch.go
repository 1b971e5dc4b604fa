package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// applyOperation applies one operation of a JSON patch. kustomize reports one that does not fit.
func (o *object) applyOperation(operation *values.Node) {
	o.twins = nil
	op, value := operation.TextAt("op"), operation.Find("value")
	if op == "move" || op == "copy" {
		from := o.pointer(operation.TextAt("from"))
		if value = o.get(from); op == "move" {
			o.remove(from, operation)
		}
	}
	field := o.pointer(operation.TextAt("path"))
	switch {
	case op == "remove":
		o.remove(field, operation)
	case op == "test" || value == nil:
	case op != "replace" && len(field) > 0 && field[len(field)-1].IsItem():
		o.editList(field, func(items []*values.Node, i int) []*values.Node { return slices.Insert(items, i, value) })
	default:
		o.write(field, value)
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// pointer finds the field that a JSON pointer names. An item may be the one after the last.
func (o *object) pointer(text string) (field manifest.Field) {
	for _, token := range strings.Split(text, "/")[1:] {
		parent := o.get(field)
		if parent == nil || parent.Kind != values.List {
			field = field.Key(pointerEscapes.Replace(token))
			continue
		}
		i, err := strconv.Atoi(token)
		if i < 0 {
			i += len(parent.Items)
		}
		if err != nil || i < 0 || i > len(parent.Items) {
			i = len(parent.Items)
		}
		field = itemIn(field, i, manifest.Step{Index: i}.In(parent))
	}
	return field
}

func (o *object) remove(field manifest.Field, by *values.Node) {
	if len(field) == 0 || o.get(field) == nil {
		return
	}
	o.noteRemoval(field, by)
	parent, last := field[:len(field)-1], field[len(field)-1]
	if last.IsItem() {
		o.editList(field, func(items []*values.Node, i int) []*values.Node { return slices.Delete(items, i, i+1) })
	} else {
		o.become(put(o.Node, parent, o.get(parent).WithField(last.Name, nil)))
	}
}

// editList gives edit a copy of the list that an item is in, and the item's index.
func (o *object) editList(item manifest.Field, edit func(items []*values.Node, i int) []*values.Node) {
	field, index := item[:len(item)-1], item[len(item)-1].Index
	list := o.get(field)
	o.become(put(o.Node, field, withItems(list, edit(slices.Clone(list.Items), index))))
}
