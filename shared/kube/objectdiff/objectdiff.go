// Package objectdiff is the part of a report that shows how objects change: field by field, each with its causes.
package objectdiff

import (
	"maps"
	"strings"

	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Object is one object that differs.
type Object struct {
	Object    string            `json:"object" secret:"none"`
	Namespace string            `json:"namespace" secret:"none"`
	Change    values.ChangeKind `json:"change"`
	// Outcome is what the deployer does with it, in a report that knows one. Reason completes "because".
	Outcome deploy.Outcome `json:"outcome,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	// Replaces is the name that the object had before, if it was renamed.
	Replaces string           `json:"replaces,omitempty" secret:"none"`
	Causes   []manifest.Cause `json:"causes"`
	// Fields is empty for an object that is removed.
	Fields []Field `json:"fields"`
	// Images are those that change with it.
	Images []Image `json:"-"`

	// compared holds the two sides that the fields lead into.
	compared manifest.Pair
}

// Field is one field that differs.
type Field struct {
	Field  string            `json:"field" secret:"none"`
	Change values.ChangeKind `json:"change"`
	// From and To are filled when the Object is redacted, because only the whole object tells what is secret.
	From   any              `json:"from" secret:"none"`
	To     any              `json:"to" secret:"none"`
	Causes []manifest.Cause `json:"causes"`
	// Display is filled with them.
	Display Display `json:"-"`

	plain manifest.FieldChange
}

// Display is a field as people read it: list items by name, binary data by its size, and long text by its lines.
type Display struct {
	Name     string `secret:"none"`
	From, To any    `secret:"none"`
	// Lines, if set, stands in for From and To.
	Lines *output.TextDiff
}

// Plain returns the change with its values unmasked. It is empty once the report has been redacted.
func (f Field) Plain() manifest.FieldChange { return f.plain }

// CauseFinder returns the causes of a field of an object. A nil field stands for the object itself.
type CauseFinder func(id manifest.ID, field manifest.Field) []manifest.Cause

// Compare lists the pairs that differ, in their order. It is never nil.
func Compare(pairs []manifest.Pair, causesOf CauseFinder) []Object {
	objects := []Object{}
	for _, pair := range pairs {
		object := compare(pair, causesOf)
		if object.Change != values.Changed || len(object.Fields) > 0 || object.Replaces != "" {
			objects = append(objects, object)
		}
	}
	return objects
}

// Same stands for an object that is affected although both sides have it alike.
func Same(object manifest.Object, causes []manifest.Cause) Object {
	id := object.ID()
	return Object{Object: id.String(), Namespace: id.Namespace, Change: values.Changed, Causes: causes, Fields: []Field{}}
}

// Count is the number of objects with one kind of change.
func Count(objects []Object, change values.ChangeKind) int {
	return lists.Count(objects, func(object Object) bool { return object.Change == change })
}

func compare(pair manifest.Pair, causesOf CauseFinder) Object {
	id := pair.To.ID()
	if pair.To == nil {
		id = pair.From.ID()
	}
	causes := func(field manifest.Field) []manifest.Cause { return append([]manifest.Cause{}, causesOf(id, field)...) }
	object := Object{
		Object: id.String(), Namespace: id.Namespace, Change: values.Changed,
		Causes: causes(nil), Fields: []Field{}, Images: changedImages(pair),
	}
	switch {
	case pair.To == nil:
		object.Change = values.Removed
		return object
	case pair.From == nil:
		object.Change = values.Added
		pair.From = outline(pair.To)
	case pair.From.ID().Name != id.Name:
		object.Replaces = pair.From.ID().Name
	}
	object.compared = manifest.Pair{From: withData(pair.From), To: withData(pair.To)}
	for _, change := range manifest.DiffFields(object.compared.From, object.compared.To) {
		if change.Field != "metadata.name" {
			field := Field{Field: change.Field, Change: change.Change, Causes: causes(change.Path()), plain: change}
			object.Fields = append(object.Fields, field)
		}
	}
	return object
}

// outline is what a new object is compared with, so that its fields show one by one.
func outline(object manifest.Object) manifest.Object {
	metadata := map[string]any{"name": object.ID().Name}
	if namespace := object.ID().Namespace; namespace != "" {
		metadata["namespace"] = namespace
	}
	empty := manifest.Object{"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata}
	if object.Map("spec") != nil {
		empty["spec"] = map[string]any{}
	}
	return empty
}

// withData gives config the maps that it may lack, so that its first key shows as a key like any other.
func withData(object manifest.Object) manifest.Object {
	sections := map[string][]string{"ConfigMap": {"data", "binaryData"}, "Secret": {"data"}}
	filled := maps.Clone(object)
	for _, name := range sections[object.Text("kind")] {
		if filled[name] == nil {
			filled[name] = map[string]any{}
		}
	}
	return filled
}

// NoCauses is a CauseFinder for a caller that has none, or adds them later.
func NoCauses(manifest.ID, manifest.Field) []manifest.Cause { return nil }

// ExplainNewHashes gives each reference to a generated object the cause that changed that object, and so its hash.
func ExplainNewHashes(objects []Object) {
	for _, generated := range objects {
		if generated.Replaces == "" || len(generated.Fields) == 0 {
			continue
		}
		_, name, _ := strings.Cut(generated.Object, "/")
		for _, object := range objects {
			for i, field := range object.Fields {
				if field.plain.From == generated.Replaces && field.plain.To == name {
					object.Fields[i].Causes = generated.Fields[0].Causes
				}
			}
		}
	}
}
