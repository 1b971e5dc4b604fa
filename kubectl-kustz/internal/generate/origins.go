package generate

import (
	"cmp"
	"strconv"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/inputs"
	"kustz-valtrace/kubectl-kustz/internal/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/values"
)

// Origins is a tree in the shape of the objects, which holds the line behind each part.
// A list item is filed under its name or, if it has none, under its position.
type Origins struct {
	at    diag.Origin
	below map[string]*Origins
}

// Of returns the line that causes a field, or the nearest section around it.
// The name is the object's as it was written, without a hash.
func (o *Origins) Of(kind, name string, field manifest.Field) diag.Origin {
	origin, _ := o.below[kind+"/"+name].find(field)
	origin.Kind = cmp.Or(origin.Kind, diag.Unknown)
	return origin
}

func (o *Origins) find(field manifest.Field) (origin diag.Origin, depth int) {
	if o == nil {
		return origin, 0
	}
	origin = o.at
	if len(field) == 0 {
		return origin, 0
	}
	// A JSON patch goes by position, and has the last word.
	for _, name := range []string{field[0].Name, position(field[0].Index)} {
		if found, below := o.below[name].find(field[1:]); found.Kind != "" && below+1 >= depth {
			origin, depth = found, below+1
		}
	}
	return origin, depth
}

func position(index int) string { return "#" + strconv.Itoa(index) }

func (o *Origins) object(kind, name string) *Origins { return o.in(kind + "/" + name) }

func (o *Origins) in(names ...string) *Origins {
	for _, name := range names {
		if o.below == nil {
			o.below = map[string]*Origins{}
		}
		if o.below[name] == nil {
			o.below[name] = &Origins{}
		}
		o = o.below[name]
	}
	return o
}

// note says that a place causes the field at names, even if it does so by deleting it.
func (o *Origins) note(cause spec.Place, names ...string) *Origins {
	if o = o.in(names...); cause.Node != nil {
		o.at = cause.Origin
	}
	return o
}

// noteEach is note for the keys of a map.
func (o *Origins) noteEach(texts map[string]spec.Text, names ...string) {
	for name, text := range texts {
		entry := o.in(names...).note(text.Place, name)
		o.in(names...).at = earliest(o.in(names...).at, entry.at)
	}
}

// noteEntries is note for the entries of a named list, among them those that a layer has deleted.
func (o *Origins) noteEntries(list spec.Place) {
	if list.Given() {
		for name := range list.Node.Fields {
			o.note(list.Below(name), name)
		}
	}
}

// earliest picks one of two origins whatever the order in which a map gave them.
func earliest(a, b diag.Origin) diag.Origin {
	if a.Kind == "" || cmp.Or(cmp.Compare(b.Source, a.Source), cmp.Compare(b.Line, a.Line), cmp.Compare(b.Column, a.Column)) < 0 {
		return b
	}
	return a
}

// noteTree is note for YAML that has the shape of the field itself.
func (o *Origins) noteTree(node *values.Node) {
	if node == nil {
		return
	}
	if o.at.Kind == "" || len(node.Fields)+len(node.Items) == 0 {
		o.at = node.Origin
	}
	for name, field := range node.Fields {
		o.in(name).noteTree(field)
	}
	for i, item := range node.Items {
		o.in(cmp.Or(inputs.TextAt(item, "mountPath"), inputs.TextAt(item, "name"), position(i))).noteTree(item)
	}
}

func (g *generator) noteResources() {
	for _, resource := range g.inputs.Resources {
		for _, object := range resource.Objects {
			kind, name := inputs.TextAt(object, "kind"), inputs.TextAt(object, "metadata", "name")
			origins := g.Origins.object(kind, name)
			if resource.Within != "" {
				origins.at = resource.Entry.Origin
			} else {
				origins.noteTree(object)
			}
		}
	}
}

func (g *generator) notePatches() {
	for _, patch := range g.inputs.Patches {
		for id, origins := range g.Origins.below {
			kind, name, _ := strings.Cut(id, "/")
			if !patch.MayChange(kind) || !patch.MayName(name) {
				continue
			}
			for _, document := range patch.Documents {
				named := inputs.TextAt(document, "kind") == kind && inputs.TextAt(document, "metadata", "name") == name
				if document.Kind == values.Map && (named || patch.Target.Value != nil) {
					origins.noteTree(document)
				}
				for _, operation := range document.Items {
					*origins.in(pointerSteps(inputs.TextAt(operation, "path"))...) = Origins{at: operation.Origin}
				}
			}
		}
	}
}

// pointerSteps reads the path of a JSON patch.
func pointerSteps(pointer string) []string {
	steps := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for i, step := range steps {
		if index, err := strconv.Atoi(step); err == nil {
			steps[i] = position(index)
		} else {
			steps[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
		}
	}
	return steps
}

// noteCommonMetadata comes last, as kustomize's own transformers do.
func (g *generator) noteCommonMetadata() {
	for _, object := range g.Origins.below {
		object.note(g.spec.Namespace.Place, "metadata", "namespace")
		job := object.in("spec", "jobTemplate")
		for _, holder := range []*Origins{object, object.in("spec", "template"), job, job.in("spec", "template")} {
			holder.noteEach(g.spec.Labels, "metadata", "labels")
			holder.noteEach(g.spec.Annotations, "metadata", "annotations")
		}
	}
}
