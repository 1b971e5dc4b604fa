// Package compare says how two versions of an app's objects differ, field by field, and which line causes that.
package compare

import (
	"maps"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/project"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Pair is an object before and after. One side is nil for an object that comes or goes.
type Pair struct{ From, To manifest.Object }

// Report is how two sets of objects differ, with the secrets masked.
type Report struct {
	Objects []Object `json:"objects"`
	// Masked lists the hidden fields, as "Kind/name field".
	Masked []string `json:"masked"`
}

// Object is one object that differs.
type Object struct {
	Object    string            `json:"object"`
	Namespace string            `json:"namespace"`
	Change    values.ChangeKind `json:"change"`
	// Replaces is the name that a generated object had under its old hash.
	Replaces string      `json:"replaces,omitempty"`
	Origin   diag.Origin `json:"origin"`
	Fields   []Field     `json:"fields"`

	isSecret bool
}

// Field is one field that differs, and the line that causes it.
type Field struct {
	manifest.FieldChange
	Origin diag.Origin `json:"origin"`

	path manifest.Field
	// plain has the values before masking.
	plain manifest.FieldChange
}

// Environments pairs the objects of two environments, whatever their namespaces and hashes.
func Environments(from, to []manifest.Object) []Pair {
	pairs, paired := make([]Pair, len(to)), make([]bool, len(from))
	// Objects that keep their namespace pair up first.
	for _, anyNamespace := range []bool{false, true} {
		key := func(object manifest.Object) manifest.ID {
			id := object.ID()
			if id.Name = project.Stem(id); anyNamespace {
				id.Namespace = ""
			}
			return id
		}
		free := map[manifest.ID][]int{}
		for i, object := range from {
			if !paired[i] {
				free[key(object)] = append(free[key(object)], i)
			}
		}
		for i, object := range to {
			pairs[i].To = object
			if id := key(object); len(free[id]) > 0 && pairs[i].From == nil {
				pairs[i].From, paired[free[id][0]], free[id] = from[free[id][0]], true, free[id][1:]
			}
		}
	}
	for i, object := range from {
		if !paired[i] {
			pairs = append(pairs, Pair{From: object})
		}
	}
	return pairs
}

// New compares the pairs. The causes are lines of p, which made the To side.
func New(pairs []Pair, p *project.Project, secrets *secret.Masker) Report {
	for _, pair := range pairs {
		manifest.Learn(secrets, pair.From, pair.To)
	}
	report := Report{Objects: []Object{}, Masked: []string{}}
	for _, pair := range pairs {
		object := compare(pair, p, secrets)
		if object.Change != values.Changed || len(object.Fields) > 0 || object.Replaces != "" {
			report.Objects = append(report.Objects, object)
		}
		for _, field := range object.Fields {
			if secret.Hidden(field.From) || secret.Hidden(field.To) {
				report.Masked = append(report.Masked, object.Object+" "+field.Field)
			}
		}
	}
	report.explainHashes()
	return report
}

// explainHashes gives a reference whose hash has moved the line that changed the generated object.
func (r Report) explainHashes() {
	for _, generated := range r.Objects {
		if generated.Replaces == "" || len(generated.Fields) == 0 {
			continue
		}
		_, name, _ := strings.Cut(generated.Object, "/")
		for _, user := range r.Objects {
			for i, field := range user.Fields {
				if field.plain.From == generated.Replaces && field.plain.To == name {
					user.Fields[i].Origin = generated.Fields[0].Origin
				}
			}
		}
	}
}

func compare(pair Pair, p *project.Project, secrets *secret.Masker) Object {
	if pair.To == nil {
		id := pair.From.ID()
		return Object{Object: id.String(), Namespace: id.Namespace, Change: values.Removed, Origin: diag.Origin{Kind: diag.Unknown}, Fields: []Field{}}
	}
	id, from := pair.To.ID(), pair.From
	object := Object{
		Object: id.String(), Namespace: id.Namespace, Change: values.Changed,
		Origin: p.Cause(id, nil), Fields: []Field{}, isSecret: id.Kind == "Secret",
	}
	if from == nil {
		object.Change, from = values.Added, outline(pair.To)
	} else if old := from.ID().Name; old != id.Name {
		object.Replaces = old
	}
	from, to := withData(from), withData(pair.To)
	before, after := secrets.Tree(from), secrets.Tree(to)
	for _, change := range manifest.DiffByName(from, to) {
		if change.Field == "metadata.name" {
			continue
		}
		field := Field{FieldChange: change, plain: change, path: change.ToField}
		if change.Change == values.Removed {
			field.path = change.FromField
		}
		if change.Change != manifest.Reordered {
			field.From, field.To = change.FromField.In(before), change.ToField.In(after)
		}
		field.Origin = p.Cause(id, field.path)
		object.Fields = append(object.Fields, field)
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
	filled := maps.Clone(object)
	for _, name := range map[string][]string{"ConfigMap": {"data", "binaryData"}, "Secret": {"data"}}[object.Text("kind")] {
		if filled[name] == nil {
			filled[name] = map[string]any{}
		}
	}
	return filled
}
