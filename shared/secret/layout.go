package secret

import (
	"reflect"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// layout is what Redact needs to know of a struct type.
type layout struct {
	fields []fieldLayout
	// path and key lead to the fields that say where its values stand, in it or in a struct that it embeds.
	path, key []int
	prepares  bool
}

type fieldLayout struct {
	index    int
	tag      string
	textOnly bool
}

func (c *copier) layoutOf(t reflect.Type) *layout {
	if known := c.layouts[t]; known != nil {
		return known
	}
	l := &layout{prepares: reflect.PointerTo(t).Implements(reflect.TypeFor[Preparer]())}
	for _, field := range reflect.VisibleFields(t) {
		tag := field.Tag.Get("secret")
		switch {
		case !field.IsExported():
			continue
		case field.Type == reflect.TypeFor[values.Path]() && l.path == nil:
			l.path = field.Index
		case tag == "key" && field.Type.Kind() == reflect.String && l.key == nil:
			l.key = field.Index
		}
		if len(field.Index) == 1 {
			l.fields = append(l.fields, fieldLayout{field.Index[0], tag, field.Tag.Get("json") == "-"})
		}
	}
	c.layouts[t] = l
	return l
}

func (c *copier) copyStruct(to, from reflect.Value, at position) {
	l := c.layoutOf(from.Type())
	if l.prepares {
		prepared := reflect.New(from.Type())
		prepared.Elem().Set(from)
		prepared.Interface().(Preparer).Prepare(c.Redactor)
		from = prepared.Elem()
	}
	if l.path != nil {
		at.path, at.key = *from.FieldByIndex(l.path).Addr().Interface().(*values.Path), ""
	} else if l.key != nil && from.FieldByIndex(l.key).String() != "" {
		at.key = from.FieldByIndex(l.key).String()
	}
	for _, field := range l.fields {
		switch target := to.Field(field.index); field.tag {
		case "masked":
			c.maskedLists = append(c.maskedLists, target)
		case "line":
			line, _ := c.Quote(from.FieldByName("Origin").Interface().(diag.Origin))
			target.SetString(strings.TrimSpace(line))
		default:
			below := at
			below.tag, below.textOnly = field.tag, at.textOnly || field.textOnly
			c.copy(target, from.Field(field.index), below)
		}
	}
}
