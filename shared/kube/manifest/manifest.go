// Package manifest holds rendered Kubernetes objects: their identity, how two versions differ,
// and what causes a field.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"kustz-valtrace/shared/values"
)

// Object is one rendered object, as a plain tree.
type Object map[string]any

// ID tells objects apart. The API version is not part of it: apps/v1 and apps/v2 are one object.
type ID struct{ Group, Kind, Namespace, Name string }

// String is Kind/name.
func (id ID) String() string { return id.Kind + "/" + id.Name }

// IsConfig reports whether the object is a ConfigMap or a Secret.
func (id ID) IsConfig() bool {
	return id.Group == "" && (id.Kind == "ConfigMap" || id.Kind == "Secret")
}

// Compare orders IDs by kind, then name.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Kind, other.Kind), cmp.Compare(id.Name, other.Name),
		cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Group, other.Group))
}

// ID returns the object's identity.
func (o Object) ID() ID {
	id := ID{Kind: o.Text("kind"), Namespace: o.Text("metadata", "namespace"), Name: o.Text("metadata", "name")}
	if group, _, ok := strings.Cut(o.Text("apiVersion"), "/"); ok {
		id.Group = group
	}
	return id
}

// Map returns the map at a path of map keys, or nil.
func (o Object) Map(path ...string) Object { return at[map[string]any](o, path) }

// Items returns the maps in the list at a path of map keys.
func (o Object) Items(path ...string) (items []Object) {
	for _, item := range at[[]any](o, path) {
		if tree, ok := item.(map[string]any); ok {
			items = append(items, tree)
		}
	}
	return items
}

// Texts returns the strings in the list at a path of map keys.
func (o Object) Texts(path ...string) (texts []string) {
	for _, item := range at[[]any](o, path) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Int returns the whole number at a path of map keys, or 0.
func (o Object) Int(path ...string) int64 { return at[int64](o, path) }

// Text returns the string at a path of map keys, or "".
func (o Object) Text(path ...string) string { return at[string](o, path) }

// at returns the value at a path of map keys, or the zero value if it has another type.
func at[T any](o Object, path []string) T {
	value, _ := values.Lookup(o, path)
	typed, _ := value.(T)
	return typed
}

// IsList spots an object that only holds others.
func (o Object) IsList() bool { return strings.HasSuffix(o.Text("kind"), "List") && o["items"] != nil }

// OpenLists puts the items of each List in its place, as kubectl and Helm do before they send it.
func OpenLists(objects []Object) (opened []Object) {
	for _, object := range objects {
		if object.IsList() {
			opened = append(opened, OpenLists(object.Items("items"))...)
		} else {
			opened = append(opened, object)
		}
	}
	return opened
}

// Parse reads a stream of YAML documents as kubectl does, and skips the empty ones.
func Parse(data []byte) ([]Object, error) {
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data))
	var objects []Object
	for n := 1; ; n++ {
		var document json.RawMessage
		var object map[string]any
		err := decoder.Decode(&document)
		if err == nil && len(document) > 0 {
			err = kjson.Unmarshal(document, &object) // keeps whole numbers whole
		}
		switch {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, fmt.Errorf("document %d: %w", n, err)
		case len(object) > 0:
			objects = append(objects, object)
		}
	}
}

// ObjectsIn is Parse for a caller that leaves it to others to report text that is not YAML. That has no objects.
func ObjectsIn(text string) []Object {
	objects, _ := Parse([]byte(text))
	return objects
}

// hashed matches the suffix that kustomize gives a generated name.
var hashed = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

// Stem is the name without the hash that kustomize gives a generated ConfigMap or Secret.
func (id ID) Stem() string {
	if id.IsConfig() {
		return hashed.ReplaceAllString(id.Name, "")
	}
	return id.Name
}
