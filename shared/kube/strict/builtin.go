package strict

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// shapeOfGoType reads one of Kubernetes' Go types as the JSON decoder does. The caller holds the mutex.
func (c *Checker) shapeOfGoType(goType reflect.Type) *Shape {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if known := c.goTypes[goType]; known != nil {
		return known
	}
	shape := &Shape{Type: typeOfGoType(goType)}
	c.goTypes[goType] = shape // before its parts, which may refer to it
	switch {
	case shape.Type == Map && goType.Kind() == reflect.Struct:
		shape.Fields = c.fieldsOfStruct(goType)
	case shape.Type == Map || shape.Type == List:
		shape.Element = c.shapeOfGoType(goType.Elem())
	default:
		shape.goType = goType
	}
	return shape
}

func (c *Checker) fieldsOfStruct(goType reflect.Type) map[string]*Shape {
	fields := map[string]*Shape{}
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous:
			maps.Copy(fields, c.shapeOfGoType(field.Type).Fields)
		case name != "" && name != "-":
			fields[name] = c.shapeOfGoType(field.Type)
		}
	}
	return fields
}

func typeOfGoType(goType reflect.Type) Type {
	switch goType {
	case reflect.TypeFor[resource.Quantity]():
		return Quantity
	case reflect.TypeFor[intstr.IntOrString]():
		return IntegerOrText
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return Time
	case reflect.TypeFor[[]byte]():
		return Base64
	}
	if reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return Anything // raw content, such as managed fields
	}
	switch goType.Kind() {
	case reflect.Struct, reflect.Map:
		return Map
	case reflect.Slice:
		return List
	case reflect.String:
		return Text
	case reflect.Bool:
		return Boolean
	case reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint32, reflect.Uint64:
		return Integer
	case reflect.Float32, reflect.Float64:
		return Number
	}
	return Anything
}
