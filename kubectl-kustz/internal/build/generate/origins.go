package generate

import (
	"cmp"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// Origins records the line behind each part of an object. In kustz a part has one cause.
type Origins manifest.Causes

type objectName struct{ kind, name string }

// Causes returns the line that causes a field, or the nearest section around it.
// The name is the object's as it was written, without a hash.
func (a *App) Causes(kind, name string, field manifest.Field) []manifest.Cause {
	return (*manifest.Causes)(a.origins[objectName{kind, name}]).Of(field)
}

func (g *generator) originsOf(kind, name string) *Origins {
	object := objectName{kind, name}
	if g.origins[object] == nil {
		g.origins[object] = &Origins{}
	}
	return g.origins[object]
}

func (o *Origins) in(names ...string) *Origins { return (*Origins)((*manifest.Causes)(o).In(names...)) }

func (o *Origins) set(origin diag.Origin) {
	o.Own = nil
	if origin.Kind != "" {
		o.Own = []manifest.Cause{{Kind: manifest.ByValue, Origin: origin}}
	}
}

// note says that a place causes the field at names, even if it does so by deleting it.
func (o *Origins) note(cause spec.Place, names ...string) *Origins {
	o = o.in(names...)
	if cause.Node != nil {
		o.set(cause.Origin)
	}
	return o
}

// noteEach is note for the keys of a map. The map itself gets the first of their lines.
func (o *Origins) noteEach(texts map[string]spec.Text, names ...string) {
	for name, text := range texts {
		section := o.in(names...)
		entry := section.note(text.Place, name)
		if section.Own == nil || entry.Own != nil && isBefore(entry.Own[0].Origin, section.Own[0].Origin) {
			section.Own = entry.Own
		}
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

// position is the name under which the next item of a list is filed.
func position[T any](list []T) string { return manifest.Position(len(list)) }

// isBefore orders origins, so that the result does not follow the order in which a map gave them.
func isBefore(a, b diag.Origin) bool {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column)) < 0
}

// noteTree is note for YAML that has the shape of the field itself.
func (o *Origins) noteTree(node *values.Node) {
	if node == nil {
		return
	}
	if o.Own == nil || len(node.Fields)+len(node.Items) == 0 {
		o.set(node.Origin)
	}
	for name, field := range node.Fields {
		o.in(name).noteTree(field)
	}
	for i, item := range node.Items {
		o.in(cmp.Or(item.TextAt("mountPath"), item.TextAt("name"), manifest.Position(i))).noteTree(item)
	}
}

func (g *generator) noteResources() {
	for _, resource := range g.inputs.Resources {
		for _, object := range resource.Objects {
			origins := g.originsOf(object.TextAt("kind"), object.TextAt("metadata", "name"))
			if resource.Within != "" {
				origins.set(resource.Entry.Origin)
			} else {
				origins.noteTree(object)
			}
		}
	}
}

// noteCommonMetadata comes last, as kustomize's own transformers do.
func (g *generator) noteCommonMetadata() {
	for _, object := range g.origins {
		object.note(g.spec.Namespace.Place, "metadata", "namespace")
		job := object.in("spec", "jobTemplate")
		for _, holder := range []*Origins{object, object.in("spec", "template"), job, job.in("spec", "template")} {
			holder.noteEach(g.spec.Labels, "metadata", "labels")
			holder.noteEach(g.spec.Annotations, "metadata", "annotations")
		}
	}
}
