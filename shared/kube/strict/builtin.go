package strict

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Shapes holds those of the built-in kinds, for any number of checkers. The zero value is ready.
type Shapes struct {
	mutex   sync.Mutex
	goTypes map[reflect.Type]*Shape
}

func (s *Shapes) of(goType reflect.Type) *Shape {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.goTypes == nil {
		s.goTypes = map[reflect.Type]*Shape{}
	}
	return s.shapeOfGoType(goType)
}

// shapeOfGoType reads one of Kubernetes' Go types as the JSON decoder does. The caller holds the mutex.
func (s *Shapes) shapeOfGoType(goType reflect.Type) *Shape {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if known := s.goTypes[goType]; known != nil {
		return known
	}
	shape := &Shape{Type: typeOfGoType(goType)}
	s.goTypes[goType] = shape // before its parts, which may refer to it
	switch {
	case shape.Type == Map && goType.Kind() == reflect.Struct:
		shape.Fields = s.fieldsOfStruct(goType)
	case shape.Type == Map || shape.Type == List:
		shape.Element = s.shapeOfGoType(goType.Elem())
	default:
		shape.goType = goType
	}
	return shape
}

func (s *Shapes) fieldsOfStruct(goType reflect.Type) map[string]*Shape {
	fields := map[string]*Shape{}
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous:
			maps.Copy(fields, s.shapeOfGoType(field.Type).Fields)
		case name != "" && name != "-":
			fields[name] = s.shapeOfGoType(field.Type)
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
