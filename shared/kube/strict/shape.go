package strict

import (
	"encoding/json"
	"math"
	"reflect"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Type is a sort of value, in the words of a message.
type Type string

// The types.
const (
	Anything      Type = "anything"
	Nothing       Type = "nothing"
	Text          Type = "text"
	Boolean       Type = "a boolean"
	Integer       Type = "a whole number"
	Number        Type = "a number"
	IntegerOrText Type = "a whole number or text"
	Quantity      Type = "a quantity such as 500m or 2Gi"
	Base64        Type = "text in base64"
	Time          Type = "a time such as 2006-01-02T15:04:05Z"
	List          Type = "a list"
	Map           Type = "a map"
)

// TypeOf returns the type of a plain value.
func TypeOf(value any) Type {
	switch value.(type) {
	case nil:
		return Nothing
	case string:
		return Text
	case bool:
		return Boolean
	case []any:
		return List
	case map[string]any:
		return Map
	}
	return Number
}

// Shape is what Kubernetes takes at one place in an object. Its methods may be called on nil.
type Shape struct {
	Type Type
	// Fields are the named fields of a map.
	Fields map[string]*Shape
	// Element is the shape of a list's items or, in a map that takes any name, of its values.
	Element *Shape

	// goType decodes a scalar of a built-in kind.
	goType reflect.Type
	// refusesNullItem is for a CRD: the server drops a null from a map, but not from a list.
	refusesNullItem bool
	refusesNull     bool
	// isUndescribed marks a value that a CRD allows and has no schema for. The server knows no field inside it.
	isUndescribed bool
}

// Field returns the shape under a name in a map, or nil if there is no such field.
func (s *Shape) Field(name string) *Shape {
	switch {
	case s == nil || s.Type == List:
		return nil
	case s.Type == Anything && !s.isUndescribed:
		return s
	case s.Fields[name] != nil:
		return s.Fields[name]
	}
	return s.Element
}

// Item returns the shape of a list's items, or nil if this is no list.
func (s *Shape) Item() *Shape {
	switch {
	case s == nil || s.Type == Anything:
		return s
	case s.Type == List:
		return s.Element
	}
	return nil
}

// At returns the shape of a field below this one, or nil if there is no such field.
func (s *Shape) At(field manifest.Field) *Shape {
	for _, step := range field {
		if step.IsItem() {
			s = s.Item()
		} else {
			s = s.Field(step.Name)
		}
	}
	return s
}

// Names lists the named fields in order.
func (s *Shape) Names() []string {
	if s == nil {
		return nil
	}
	return lists.Keys(s.Fields)
}

// Check returns the problems of a value that stands at this place. Their fields lead from that value.
func (s *Shape) Check(value any) []Problem {
	var w walker
	w.check(value, s, nil, nil)
	return w.problems
}

// takes reports whether the value itself has the right type, whatever is inside it.
func (s *Shape) takes(value any) bool {
	got := TypeOf(value)
	switch {
	case got == Nothing:
		return !s.refusesNull
	case s.Type == Anything:
		return true
	case s.goType != nil && s.Type != Text:
		return decodes(value, s.goType)
	case s.Type == Integer:
		return isWhole(value)
	case s.Type == IntegerOrText:
		return got == Text || isWhole(value)
	}
	return got == s.Type
}

// decodes asks the Go type itself, which knows its range and its syntax.
func decodes(value any, goType reflect.Type) bool {
	data, err := json.Marshal(value)
	return err == nil && json.Unmarshal(data, reflect.New(goType).Interface()) == nil
}

func isWhole(value any) bool {
	switch number := value.(type) {
	case int, int32, int64:
		return true
	case float64:
		return number == math.Trunc(number)
	}
	return false
}
