// Package manifest holds rendered Kubernetes objects: their identity, their order, and how two sets differ.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"

	"kustz-valtrace/shared/values"
)

// Object is one rendered object, as a plain tree.
type Object map[string]any

// ID tells objects apart. The API version is not part of it: apps/v1 and apps/v2 are one object.
type ID struct{ Group, Kind, Namespace, Name string }

// String is Kind/name.
func (id ID) String() string { return id.Kind + "/" + id.Name }

// Compare orders IDs by kind, then name.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Kind, other.Kind), cmp.Compare(id.Name, other.Name),
		cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Group, other.Group))
}

// ID returns the object's identity.
func (o Object) ID() ID {
	id := ID{Kind: o.text("kind"), Namespace: o.text("metadata", "namespace"), Name: o.text("metadata", "name")}
	if group, _, ok := strings.Cut(o.text("apiVersion"), "/"); ok {
		id.Group = group
	}
	return id
}

func (o Object) text(path ...string) string {
	value, _ := values.Lookup(o, path)
	text, _ := value.(string)
	return text
}

// Parse reads a stream of YAML documents as kubectl does, and skips the empty ones.
func Parse(data []byte) ([]Object, error) {
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data))
	var objects []Object
	for n := 1; ; n++ {
		var object Object
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, fmt.Errorf("document %d: %w", n, err)
		case len(object) > 0:
			objects = append(objects, object)
		}
	}
}
