package references

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/lists"
)

// value is all that an expression may stand for. nil is a value that has nothing to do with .Values.
// Values are not changed once made, except by set and merge, as in a template.
type value struct {
	// keys are the keys of .Values that it may be.
	keys []*node
	// fields are those of a dict. Under anyName are a list's items, and fields whose names are computed.
	fields map[string]*value
	// text is set for a string that is known.
	text *string
	// encoded is the value of which this one is the YAML or the JSON.
	encoded *value
	// isBlank marks the output of a template that writes nothing but white space.
	isBlank bool
	// textOf is the value of which this one is the text, as toString gives it.
	textOf *value
	// isContext marks a chart's top-level dot. Passing that on reads nothing by itself.
	isContext bool
}

// maxDepth stops the walk through dicts, which set can make circular.
const maxDepth = 5

// either returns a value that may be any of the given ones.
func either(choices ...*value) *value { return union(choices, 0) }

// eitherOrComputed is either for a result that may also be something new, so that it is never one known text.
func eitherOrComputed(choices ...*value) *value { return either(append(choices, &value{})...) }

func union(choices []*value, depth int) *value {
	var distinct []*value
	for _, choice := range choices {
		if choice != nil && !slices.Contains(distinct, choice) {
			distinct = append(distinct, choice)
		}
	}
	if len(distinct) == 0 {
		return nil
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	if depth > maxDepth {
		for _, choice := range distinct {
			choice.escape()
		}
		return nil
	}
	joined := &value{fields: map[string]*value{}}
	fields := map[string][]*value{}
	var encoded []*value
	for _, choice := range distinct {
		encoded = append(encoded, choice.encoded)
		joined.isContext = joined.isContext || choice.isContext
		joined.keys = lists.AppendNew(joined.keys, choice.keys...)
		for name, field := range choice.fields {
			fields[name] = append(fields[name], field)
		}
	}
	for name, all := range fields {
		joined.fields[name] = union(all, depth+1)
	}
	joined.encoded = union(encoded, depth+1)
	return joined
}

// field reads one name, or every name for anyName.
func (v *value) field(name string) *value {
	if v == nil {
		return nil
	}
	choices := []*value{v.fields[name], v.fields[anyName]}
	if name == anyName {
		choices = slices.Collect(maps.Values(v.fields))
	}
	if len(v.keys) > 0 {
		below := &value{}
		for _, key := range v.keys {
			if name == "AsMap" && key.isChart {
				below.keys = append(below.keys, key) // a method of .Values
			} else {
				below.keys = append(below.keys, key.child(name))
			}
		}
		choices = append(choices, below)
	}
	return either(choices...)
}

func (v *value) path(names []string) *value {
	for _, name := range names {
		v = v.field(name)
	}
	return v
}

// name is the key that the value selects when it is used as an index.
func (v *value) name() string {
	if v == nil || v.text == nil {
		return anyName
	}
	return *v.text
}

// escape records that the value went where it cannot be followed.
func (v *value) escape() { v.escapeFrom(0) }

// markPrinted records that the value was turned into text.
func (v *value) markPrinted() {
	v.escape()
	v.mark(Printed)
}

// mark records a use of the value itself. To look at a value's YAML is to look at all of the value.
func (v *value) mark(use Use) {
	if v == nil {
		return
	}
	v.encoded.escape()
	for _, key := range v.keys {
		key.use |= use
	}
	if use == Inspected {
		v.textOf.mark(use)
	}
}

func (v *value) escapeFrom(depth int) {
	if v == nil || v.isContext || depth > maxDepth {
		return
	}
	for _, key := range v.keys {
		key.whole = true
	}
	for _, field := range v.fields {
		field.escapeFrom(depth + 1)
	}
	v.encoded.escapeFrom(depth + 1)
}

// writeIdentity writes what tells two values apart, so that a named template is walked once for each argument.
func (v *value) writeIdentity(out *strings.Builder, depth int) {
	if v == nil || depth > maxDepth {
		return
	}
	if v.text != nil {
		out.WriteString(*v.text)
	}
	for _, key := range v.keys {
		fmt.Fprintf(out, "%p", key)
	}
	if v.encoded != nil {
		out.WriteString("<")
		v.encoded.writeIdentity(out, depth+1)
	}
	for _, name := range slices.Sorted(maps.Keys(v.fields)) {
		out.WriteString("{" + name)
		v.fields[name].writeIdentity(out, depth+1)
		out.WriteString("}")
	}
}
