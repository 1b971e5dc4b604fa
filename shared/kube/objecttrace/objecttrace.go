// Package objecttrace is the part of a report that lists the fields of objects, each with its line and with what it
// overrode.
package objecttrace

import (
	"cmp"
	"slices"
	"strconv"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// Object is one object, with the fields that were asked for.
type Object struct {
	Object    string `json:"object" secret:"none"`
	Namespace string `json:"namespace" secret:"none"`
	// Fields get their values when the Object is redacted, because only the whole object tells what is secret.
	Fields []Field `json:"fields"`

	// versions are the object as it is, and then with the first, the second and each later loser of all its values.
	versions []map[string]any
}

// Field is a single value, or a list or a map that is empty or has replaced another.
type Field struct {
	Field     string      `json:"field" secret:"none"`
	Value     any         `json:"value" secret:"none"`
	Origin    diag.Origin `json:"origin"`
	Overrides []Override  `json:"overrides"`
	// Definitions are the lines of the variables and the inputs in the value.
	Definitions []values.Definition `json:"definitions,omitempty"`
	// Name is Field for people, with list items by their names.
	Name string `json:"-" secret:"none"`

	path manifest.Field
	node *values.Node
}

// Path leads to the field. Like Node, it is lost when the field is redacted.
func (f Field) Path() manifest.Field { return f.path }

// Node is the field's value, which is not masked.
func (f Field) Node() *values.Node { return f.node }

// Override is a value that lost. The strongest comes first.
type Override struct {
	diag.Origin
	Value any `json:"value" secret:"none"`
}

// List returns the objects that have a field which a glob matches, or all without a glob. It is never nil.
// A glob is for a key such as spec.containers.web.image, and may start with the object, as in Pod/web.spec.
// The collector learns the secrets of all objects, those that lost included.
func List(nodes []*values.Node, globs []string, secrets *secret.Collector) []Object {
	objects, glob := []Object{}, values.NewGlob(globs...)
	for _, node := range nodes {
		node = sops.Content(node)
		o := Object{versions: versionsOf(node)}
		id := manifest.Object(o.versions[0]).ID()
		o.Object, o.Namespace = id.String(), id.Namespace
		for _, version := range o.versions {
			secrets.LearnObject(version)
		}
		walk(node, nil, func(path manifest.Field, node *values.Node) {
			if !isSingle(node) {
				for _, loser := range node.Replaced {
					secrets.LearnObject(o.around(path, loser))
				}
			}
			if len(globs) == 0 || glob.Match(keyOf(o.Object, path)[1:]) || glob.Match(keyOf(o.Object, path)) {
				o.Fields = append(o.Fields, Field{
					Field: path.String(), Origin: node.Origin, Definitions: node.Definitions(), path: path, node: node,
				})
			}
		})
		if o.Fields != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

func isSingle(node *values.Node) bool { return node.Kind == values.Scalar || node.Kind == values.Null }

func versionsOf(object *values.Node) []map[string]any {
	versions := []map[string]any{object.Tree()}
	for i := 0; object.Contains(func(n *values.Node) bool { return isSingle(n) && i < len(n.Replaced) }); i++ {
		version := object.PlainBy(func(n *values.Node) any {
			if len(n.Replaced) == 0 {
				return n.Value
			}
			return n.Replaced[min(i, len(n.Replaced)-1)].Plain()
		})
		versions = append(versions, version.(map[string]any))
	}
	return versions
}

func walk(node *values.Node, at manifest.Field, visit func(manifest.Field, *values.Node)) {
	isKind := len(at) == 1 && (at[0].Name == "kind" || at[0].Name == "apiVersion")
	if len(node.Replaced) > 0 && at != nil || len(node.Fields)+len(node.Items) == 0 && !isKind {
		visit(at, node)
	}
	for _, name := range node.Names() {
		walk(node.Fields[name], at.Key(name), visit)
	}
	names := lists.Map(node.Items, manifest.NodeName)
	areDistinct := len(lists.Unique(names)) == len(names)
	for i, item := range node.Items {
		step := manifest.Step{Index: i}
		if areDistinct {
			step.Name = names[i]
		}
		walk(item, append(slices.Clip(at), step), visit)
	}
}

func keyOf(object string, field manifest.Field) values.Path {
	name := func(step manifest.Step) string { return cmp.Or(step.Name, strconv.Itoa(step.Index)) }
	return values.Path{object}.Child(lists.Map(field, name)...)
}

// around returns an object of this kind that holds only one value. Each list on the way has one item.
func (o *Object) around(field manifest.Field, node *values.Node) map[string]any {
	value := node.Plain()
	for _, step := range slices.Backward(field[1:]) {
		if step.IsItem() {
			value = []any{value}
		} else {
			value = map[string]any{step.Name: value}
		}
	}
	return map[string]any{"kind": o.versions[0]["kind"], field[0].Name: value}
}

// Prepare takes the values from masked copies of the whole object.
func (o *Object) Prepare(r *secret.Redactor) {
	if o.versions == nil { // an object that has been redacted before has only its masked values
		return
	}
	masked := lists.Map(o.versions, r.Tree)
	o.Fields = slices.Clone(o.Fields)
	for i := range o.Fields {
		f := &o.Fields[i]
		f.Value, f.Name, f.Overrides = f.path.In(masked[0]), r.Known(f.path.Named()), []Override{}
		for j, loser := range f.node.Replaced {
			var value any
			switch {
			case f.Value == secret.Masked(secret.Mask):
				value = f.Value
			case isSingle(f.node):
				value = f.path.In(masked[j+1])
			default:
				value = firstItems(f.path).In(r.Tree(o.around(f.path, loser)))
			}
			f.Overrides = append(f.Overrides, Override{loser.Origin, value})
		}
	}
}

func firstItems(field manifest.Field) manifest.Field {
	field = slices.Clone(field)
	for i := range field {
		field[i].Index = min(field[i].Index, 0)
	}
	return field
}

// Print shows a table for each of some redacted objects.
func Print(p *output.Page, objects []Object) {
	for i, o := range objects {
		if i > 0 {
			p.Blank()
		}
		title := []output.Cell{{Text: o.Object, Style: output.Bold}}
		if o.Namespace != "" {
			title = append(title, output.Cell{Text: " in " + o.Namespace, Style: output.Faint})
		}
		p.Line(title...)
		rows := make([]values.Key, len(o.Fields))
		for j, f := range o.Fields {
			rows[j] = values.Key{Key: manifest.ShortField(f.Name), Value: f.Value, Origin: f.Origin, Definitions: f.Definitions}
			for _, loser := range f.Overrides {
				rows[j].Overrides = append(rows[j].Overrides, values.Override{Origin: loser.Origin, Value: loser.Value})
			}
		}
		p.Indent(func() { p.KeyChains(rows) })
	}
}
