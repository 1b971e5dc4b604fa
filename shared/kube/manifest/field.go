package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Field leads from the root of an object to a value.
type Field []Step

// Step goes into a map by Name, where Index is -1, or into a list by Index.
// In a list whose items all have names of their own, Name is the item's.
type Step struct {
	Name  string
	Index int
}

// IsItem reports whether the step goes into a list.
func (s Step) IsItem() bool { return s.Index >= 0 }

// Key returns the field that some keys lead to from this map.
func (f Field) Key(names ...string) Field {
	f = slices.Clip(f)
	for _, name := range names {
		f = append(f, Step{Name: name, Index: -1})
	}
	return f
}

// Item returns the field of an item in this list.
func (f Field) Item(index int) Field { return append(slices.Clip(f), Step{Index: index}) }

// Keys leaves out the steps into lists.
func (f Field) Keys() values.Path {
	var path values.Path
	for _, step := range f {
		if !step.IsItem() {
			path = append(path, step.Name)
		}
	}
	return path
}

// HasPrefix reports whether the field is prefix, or lies below it.
func (f Field) HasPrefix(prefix Field) bool {
	return len(f) >= len(prefix) && slices.Equal(f[:len(prefix)], prefix)
}

// String spells the field as spec.containers[0].image.
func (f Field) String() string {
	return f.spell(func(step Step) string { return strconv.Itoa(step.Index) })
}

// Named spells the field as spec.containers[web].image, for people to read.
func (f Field) Named() string {
	return f.spell(func(step Step) string { return cmp.Or(step.Name, strconv.Itoa(step.Index)) })
}

func (f Field) spell(item func(Step) string) string {
	var text strings.Builder
	for _, step := range f {
		if step.IsItem() {
			text.WriteString("[" + item(step) + "]")
		} else {
			text.WriteString("." + values.Path{step.Name}.String())
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// In returns the field's value in an object of the same shape, such as a masked copy. It is nil if there is none.
func (f Field) In(object map[string]any) any {
	if f == nil {
		return nil
	}
	var value any = object
	for _, step := range f {
		tree, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = tree[step.Name]
		if step.IsItem() && step.Index < len(list) {
			value = list[step.Index]
		}
	}
	return value
}

// ItemName is what tells a list item from the others, or "". A volume can be mounted twice, so there it is the path.
func ItemName(item any) string {
	fields, _ := item.(map[string]any)
	return cmp.Or(Object(fields).Text("mountPath"), Object(fields).Text("name"))
}

// part is a value and the way to it.
type part struct {
	field Field
	value any
}

func (p part) name() string { return p.field[len(p.field)-1].Name }
func (p part) index() int   { return p.field[len(p.field)-1].Index }

// text spells the scalar under a key of the part, or returns "".
func (p part) text(key string) string {
	fields, _ := p.value.(map[string]any)
	if text, isText := fields[key].(string); isText {
		return text
	}
	if values.KindOf(fields[key]) != values.Scalar {
		return ""
	}
	return fmt.Sprint(fields[key])
}

// parts returns the children of a map or a list, in order.
func (p part) parts() []part {
	var children []part
	add := func(step Step, value any) {
		children = append(children, part{append(slices.Clip(p.field), step), value})
	}
	switch value := p.value.(type) {
	case map[string]any:
		for _, name := range lists.Keys(value) {
			add(Step{Name: name, Index: -1}, value[name])
		}
	case []any:
		uses := map[string]int{}
		for _, item := range value {
			uses[ItemName(item)]++
		}
		for i, item := range value {
			step := Step{Index: i}
			if len(uses) == len(value) {
				step.Name = ItemName(item)
			}
			add(step, item)
		}
	}
	return children
}

var podTemplate = regexp.MustCompile(`^(?:spec\.jobTemplate\.)?spec\.template\.spec\.`)

// ShortField leaves the way to the pod out of a field's name, for where there is little room.
func ShortField(name string) string { return podTemplate.ReplaceAllString(name, "…") }
