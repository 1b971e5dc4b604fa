package strict

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kustz-valtrace/shared/kube/manifest"
)

// IsDefinition reports whether an object is a CustomResourceDefinition of the version that clusters serve.
func IsDefinition(object manifest.Object) bool {
	return object.Text("kind") == "CustomResourceDefinition" && object.Text("apiVersion") == "apiextensions.k8s.io/v1"
}

// schemasOf returns the schema of each version of a CustomResourceDefinition.
func schemasOf(definition manifest.Object) map[schema.GroupVersionKind]manifest.Object {
	schemas := map[schema.GroupVersionKind]manifest.Object{}
	kind := schema.GroupKind{Group: definition.Text("spec", "group"), Kind: definition.Text("spec", "names", "kind")}
	for _, version := range definition.Items("spec", "versions") {
		if root := version.Map("schema", "openAPIV3Schema"); root != nil {
			schemas[kind.WithVersion(version.Text("name"))] = root
		}
	}
	return schemas
}

// shapeOfSchema reads a structural schema as the server's pruning does. The items of a list that keeps unknown fields
// keep them too, which inOpenList passes on. The caller holds the mutex.
func (c *Checker) shapeOfSchema(node manifest.Object, inOpenList bool) *Shape {
	isOpen := inOpenList || node["x-kubernetes-preserve-unknown-fields"] == true
	shape := &Shape{Type: typeOfSchema(node)}
	shape.refusesNullItem = shape.Type != Anything && node["nullable"] != true && node["default"] == nil
	switch shape.Type {
	case List:
		shape.Element = c.shapeOfSchema(node.Map("items"), isOpen)
	case Map:
		shape.Fields = map[string]*Shape{}
		for name := range node.Map("properties") {
			shape.Fields[name] = c.shapeOfSchema(node.Map("properties", name), false)
		}
		shape.Element = c.shapeOfOtherFields(node, isOpen)
		if node["x-kubernetes-embedded-resource"] == true {
			return c.asResource(shape)
		}
	}
	return shape
}

// shapeOfOtherFields returns nil for a map that takes only its named fields.
func (c *Checker) shapeOfOtherFields(node manifest.Object, isOpen bool) *Shape {
	switch additional := node.Map("additionalProperties"); {
	case additional != nil:
		return c.shapeOfSchema(additional, false)
	case node["additionalProperties"] == true:
		return &Shape{Type: Anything, isUndescribed: true}
	case isOpen:
		return &Shape{Type: Anything}
	}
	return nil
}

// asResource adds the fields that every resource has, whatever its schema says.
func (c *Checker) asResource(shape *Shape) *Shape {
	if shape.Type == Anything {
		shape = &Shape{Type: Map, Element: shape}
	}
	if shape.Fields == nil {
		shape.Fields = map[string]*Shape{}
	}
	shape.Fields["apiVersion"] = &Shape{Type: Text, refusesNull: true}
	shape.Fields["kind"] = &Shape{Type: Text, refusesNull: true}
	shape.Fields["metadata"] = c.builtIn.of(reflect.TypeFor[metav1.ObjectMeta]())
	return shape
}

func typeOfSchema(node manifest.Object) Type {
	if node["x-kubernetes-int-or-string"] == true {
		return IntegerOrText
	}
	switch node.Text("type") {
	case "object":
		return Map
	case "array":
		return List
	case "string":
		return Text
	case "boolean":
		return Boolean
	case "integer":
		return Integer
	case "number":
		return Number
	}
	return Anything
}
