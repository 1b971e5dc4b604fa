// Package strict finds the unknown fields and the wrong types in Kubernetes objects, as the API server does under
// strict field validation. It needs no cluster and no download: it reads Kubernetes' Go types and the CRDs it is given.
//
// It checks only what the server checks while it decodes. Required fields, ranges and patterns are not its job.
package strict

import (
	"maps"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Checker checks objects. It works out the shape of a kind when it first meets one, and is safe for concurrent use.
type Checker struct {
	builtIn *Shapes
	schemas map[schema.GroupVersionKind]manifest.Object

	mutex sync.Mutex
	kinds map[schema.GroupVersionKind]*Shape
}

// New returns a checker that knows the built-in kinds, and those of the CustomResourceDefinitions among the objects.
func New(objects ...manifest.Object) *Checker { return new(Shapes).Checker(objects...) }

// Checker is New for one of many.
func (s *Shapes) Checker(objects ...manifest.Object) *Checker {
	c := &Checker{
		schemas: map[schema.GroupVersionKind]manifest.Object{},
		kinds:   map[schema.GroupVersionKind]*Shape{},
		builtIn: s,
	}
	for _, object := range objects {
		if IsDefinition(object) {
			maps.Copy(c.schemas, schemasOf(object))
		}
	}
	return c
}

// Knows reports whether the checker has the object's kind. Of any other object it checks only the metadata.
func (c *Checker) Knows(object manifest.Object) bool {
	kind := object.GroupVersionKind()
	return scheme.Scheme.Recognizes(kind) || c.schemas[kind] != nil
}

// Check returns every problem of an object, in the order of its fields. A List is checked item by item.
func (c *Checker) Check(object manifest.Object) []Problem {
	return c.checkAt(object, nil)
}

func (c *Checker) checkAt(object manifest.Object, at manifest.Field) []Problem {
	items, hasItems := object["items"].([]any)
	if !hasItems || !strings.HasSuffix(object.Text("kind"), "List") {
		var w walker
		w.check(map[string]any(object), c.Shape(object), nil, at)
		return w.problems
	}
	var problems []Problem
	for i, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			problems = append(problems, c.checkAt(fields, at.Key("items").Item(i))...)
		}
	}
	return problems
}

// Shape returns what Kubernetes takes for an object of this kind. It is never nil.
func (c *Checker) Shape(object manifest.Object) *Shape {
	kind := object.GroupVersionKind()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.kinds[kind] == nil {
		c.kinds[kind] = c.shapeOfKind(kind)
	}
	return c.kinds[kind]
}

func (c *Checker) shapeOfKind(kind schema.GroupVersionKind) *Shape {
	if typed, err := scheme.Scheme.New(kind); err == nil {
		return c.builtIn.of(reflect.TypeOf(typed))
	}
	if definition := c.schemas[kind]; definition != nil {
		return c.asResource(c.shapeOfSchema(definition, false))
	}
	return c.asResource(&Shape{Type: Map, Element: &Shape{Type: Anything}})
}

// walker goes through a value and its shape side by side.
type walker struct{ problems []Problem }

// check is given the shape of the map around the value as outer, to say where a stray field belongs.
func (w *walker) check(value any, shape, outer *Shape, at manifest.Field) {
	if !shape.takes(value) {
		w.problems = append(w.problems, Problem{Kind: WrongType, Field: at, Wanted: shape.Type, Got: TypeOf(value)})
		return
	}
	if shape.Type == Anything && !shape.isUndescribed {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		w.checkFields(value, shape, outer, at)
	case []any:
		for i, item := range value {
			w.checkItem(item, shape.Item(), outer, at.Item(i))
		}
	}
}

func (w *walker) checkItem(item any, shape, outer *Shape, at manifest.Field) {
	switch {
	case shape == nil:
	case item == nil && shape.refusesNullItem:
		w.problems = append(w.problems, Problem{Kind: WrongType, Field: at, Wanted: shape.Type, Got: Nothing})
	default:
		w.check(item, shape, outer, at)
	}
}

func (w *walker) checkFields(fields map[string]any, shape, outer *Shape, at manifest.Field) {
	for _, name := range lists.Keys(fields) {
		inner := shape.Field(name)
		if inner == nil {
			w.problems = append(w.problems, unknownField(at, name, shape, outer))
			continue
		}
		w.check(fields[name], inner, shape, at.Key(name))
	}
}
