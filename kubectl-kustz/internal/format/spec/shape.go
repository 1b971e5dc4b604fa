package spec

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"kustz-valtrace/shared/lists"
)

// shape is how a Go type is written in YAML.
type shape int

const (
	scalar     shape = iota
	object           // a map with fixed fields
	dictionary       // a map with the user's own keys
	list             // replaced whole by a later layer
	named            // a list of entries with names, which layers merge
)

// shapeOf also returns the type that holds the parts: the struct itself, or the type of an element.
func shapeOf(t reflect.Type) (shape, reflect.Type) {
	pointer := reflect.PointerTo(t)
	switch {
	case t.Kind() == reflect.Pointer:
		return shapeOf(t.Elem())
	case pointer.Implements(reflect.TypeFor[wrapper]()):
		return shapeOf(reflect.New(t).Interface().(wrapper).value().Type())
	case pointer.Implements(reflect.TypeFor[json.Unmarshaler]()):
		return scalar, t
	case t.Kind() == reflect.Struct:
		return object, t
	case t.Kind() == reflect.Map:
		return dictionary, t.Elem()
	case t.Kind() != reflect.Slice:
		return scalar, t
	}
	if t.Elem().Kind() == reflect.Struct {
		if name, ok := t.Elem().FieldByName("Name"); ok && name.Type == reflect.TypeFor[Text]() {
			return named, t.Elem()
		}
	}
	return list, t.Elem()
}

type field struct {
	reflect.StructField
	key string
}

type fields []field

// fieldsOf lists a struct's fields under their YAML keys, with those of the structs that it embeds.
func fieldsOf(t reflect.Type) fields {
	var all fields
	for _, f := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			all = append(all, field{f, key})
		}
	}
	return all
}

// find matches a key in any letter case.
func (all fields) find(key string) (field, bool) {
	if i := slices.IndexFunc(all, func(f field) bool { return strings.EqualFold(f.key, key) }); i >= 0 {
		return all[i], true
	}
	return field{}, false
}

func (all fields) keys() []string {
	return lists.Map(all, func(f field) string { return f.key })
}

// owner is the type that declares a field of t: t itself, or one that it embeds.
func (f field) owner(t reflect.Type) reflect.Type {
	for _, embedded := range f.Index[:len(f.Index)-1] {
		t = t.Field(embedded).Type
	}
	return t
}

func (f field) choices() []string {
	if words := f.Tag.Get("enum"); words != "" {
		return strings.Split(words, ",")
	}
	return nil
}

// Keys lists the keys of the format for completion, down to the first list or map of the user's own.
func Keys() []string { return appendKeys(nil, "", reflect.TypeFor[Spec]()) }

func appendKeys(keys []string, prefix string, t reflect.Type) []string {
	for _, f := range fieldsOf(t) {
		if s, inner := shapeOf(f.Type); s == object {
			keys = appendKeys(keys, prefix+f.key+".", inner)
		} else {
			keys = append(keys, prefix+f.key)
		}
	}
	return keys
}
