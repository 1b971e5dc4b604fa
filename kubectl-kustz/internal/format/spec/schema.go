package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"strings"

	"kustz-valtrace/shared/lists"
)

// jsonSchema is as much of JSON Schema draft 7, which editors know best, as one value of the format needs.
type jsonSchema struct {
	Description string        `json:"description,omitempty"`
	Ref         string        `json:"$ref,omitempty"`
	AllOf       []*jsonSchema `json:"allOf,omitempty"`
	AnyOf       []*jsonSchema `json:"anyOf,omitempty"`
	Type        []string      `json:"type,omitempty"`
	Enum        []*string     `json:"enum,omitempty"`
	Minimum     *int          `json:"minimum,omitempty"`
	Required    []string      `json:"required,omitempty"`
	Items       *jsonSchema   `json:"items,omitempty"`
	Additional  *jsonSchema   `json:"additionalProperties,omitempty"`
}

// schemaWriter defines each type once, and refers to it from wherever it is used.
type schemaWriter struct {
	descriptions descriptions
	// definitions holds the JSON of each type, by its name.
	definitions map[string]string
}

const (
	definitionsAt = "#/definitions/"
	closedObject  = `"type": ["object", "null"], "additionalProperties": false, "properties": `
)

// Schema returns the JSON Schema of the format, with one line for each field. It also fits shared defaults and
// an environment's file, so it requires no field and lets null stand anywhere.
func Schema() []byte {
	w := &schemaWriter{descriptions: readDescriptions(), definitions: map[string]string{}}
	properties := w.properties(reflect.TypeFor[Spec](), "  ")
	return fmt.Appendf(nil, `{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": %q,
  "description": "One app, as kubectl kustz reads it.",
  %s%s,
  "definitions": %s
}
`, Version, closedObject, properties, jsonObject(w.definitions, "  "))
}

// jsonObject puts each member, which is JSON already, on a line of its own.
func jsonObject(members map[string]string, indent string) string {
	var lines []string
	for _, name := range lists.Keys(members) {
		lines = append(lines, fmt.Sprintf("%s  %q: %s", indent, name, members[name]))
	}
	return "{\n" + strings.Join(lines, ",\n") + "\n" + indent + "}"
}

func (s *jsonSchema) String() string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // the type holds nothing that JSON lacks
	return strings.TrimSpace(text.String())
}

func (w *schemaWriter) schemaOf(t reflect.Type) *jsonSchema {
	switch s, inner := shapeOf(t); s {
	case object:
		return w.object(inner)
	case dictionary:
		return &jsonSchema{Type: []string{"object", "null"}, Additional: w.schemaOf(inner)}
	case list:
		return &jsonSchema{Type: []string{"array", "null"}, Items: w.schemaOf(inner)}
	case named:
		entry := w.schemaOf(inner)
		return w.share(definitionName(inner)+"List", &jsonSchema{
			Type:       []string{"array", "object", "null"},
			Items:      &jsonSchema{AllOf: []*jsonSchema{entry}, Required: []string{"name"}},
			Additional: entry,
		})
	default:
		return w.scalar(inner)
	}
}

func (w *schemaWriter) scalar(t reflect.Type) *jsonSchema {
	if t == reflect.TypeFor[Replicas]() {
		word := &jsonSchema{Enum: []*string{new(externalWord)}}
		return w.share("replicas", &jsonSchema{AnyOf: []*jsonSchema{w.scalar(reflect.TypeFor[int32]()), word}})
	}
	switch t.Kind() {
	case reflect.Bool:
		return w.share("bool", &jsonSchema{Type: []string{"boolean", "null"}})
	case reflect.Int32, reflect.Int64:
		return w.share("int", &jsonSchema{Type: []string{"integer", "null"}, Minimum: new(0)})
	default:
		return w.share("text", &jsonSchema{Type: []string{"string", "number", "boolean", "null"}})
	}
}

func (w *schemaWriter) share(name string, schema *jsonSchema) *jsonSchema {
	w.definitions[name] = schema.String()
	return &jsonSchema{Ref: definitionsAt + name}
}

func (w *schemaWriter) object(t reflect.Type) *jsonSchema {
	name := definitionName(t)
	if _, defined := w.definitions[name]; !defined {
		w.definitions[name] = "" // in case the type holds itself
		w.definitions[name] = "{" + closedObject + w.properties(t, "    ") + "}"
	}
	return &jsonSchema{Ref: definitionsAt + name}
}

// definitionName keeps Kubernetes' types apart from our own of the same name.
func definitionName(t reflect.Type) string {
	if isOurs(t) {
		return t.Name()
	}
	return path.Base(path.Dir(t.PkgPath())) + "." + t.Name()
}

func isOurs(t reflect.Type) bool { return t.PkgPath() == reflect.TypeFor[Spec]().PkgPath() }

func (w *schemaWriter) properties(t reflect.Type, indent string) string {
	properties := map[string]string{}
	for _, f := range fieldsOf(t) {
		properties[f.key] = w.field(f, t).String()
		if f.appendable() {
			properties[f.key+appendSign] = w.fieldRef(f, t).String()
		}
	}
	return jsonObject(properties, indent)
}

// fieldRef refers to a field of t where it is described.
func (w *schemaWriter) fieldRef(f field, t reflect.Type) *jsonSchema {
	if owner := f.owner(t); isOurs(owner) {
		t = owner
	}
	if t == reflect.TypeFor[Spec]() {
		return &jsonSchema{Ref: "#/properties/" + f.key}
	}
	return &jsonSchema{Ref: w.object(t).Ref + "/properties/" + f.key}
}

func (w *schemaWriter) field(f field, t reflect.Type) *jsonSchema {
	// Draft 7 cannot extend a closed object, so an embedded type is shared field by field.
	if owner := f.owner(t); owner != t && isOurs(owner) {
		return w.fieldRef(f, t)
	}
	schema := w.schemaOf(f.Type)
	if choices := f.choices(); choices != nil {
		schema = &jsonSchema{}
		for _, choice := range choices {
			schema.Enum = append(schema.Enum, &choice)
		}
		schema.Enum = append(schema.Enum, nil)
	}
	schema.Description = w.descriptions.of(t, f)
	if schema.Description == "" {
		schema.Description = "As in Kubernetes: " + t.Name() + "." + f.key + "."
	}
	return schema
}
