package kustomize

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// Object is one object of a build. Each of its nodes has the line that wrote it last, and holds what that overrode.
type Object struct {
	// Node's Origin is where the object is declared. A generator's file stands as text whose ValueAt has no line.
	*values.Node
	// DeclaredName is its name before any prefix, suffix or hash.
	DeclaredName string
	// From is the document of the request that it is made from, or nil.
	From *Rendered

	removed       manifest.Causes
	replacedLists []replacedList
}

// ID returns the object's identity.
func (o Object) ID() manifest.ID {
	id := idOf(o.Node)
	return manifest.ID{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

// Manifest returns the object without its origins, and without the data that sops keeps in it.
func (o Object) Manifest() manifest.Object { return sops.Content(o.Node).Tree() }

// At returns the node of a field or, if there is none, the nearest one around it.
func (o Object) At(field manifest.Field) (node *values.Node, exists bool) {
	node = o.Node
	for _, step := range field {
		isNamed := func(item *values.Node) bool { return manifest.NodeName(item) == step.Name }
		if step.IsItem() && step.Name != "" && !isNamed(step.In(node)) {
			step.Index = slices.IndexFunc(node.Items, isNamed)
		}
		below := step.In(node)
		if below == nil {
			return node, false
		}
		node = below
	}
	return node, true
}

// RemovedBy returns the line of the patch that took a field away. It is zero if none did.
func (o Object) RemovedBy(field manifest.Field) diag.Origin {
	if _, exists := o.At(field); exists || o.removed.Of(field) == nil {
		return diag.Origin{}
	}
	return manifest.FirstOrigin(o.removed.Of(field))
}

// object is an object on its way through a trace.
type object struct {
	Object
	// ids are all that it has had, oldest first. kustomize finds it by the earlier ones too.
	ids         []resid.ResId
	isGenerated bool
	// isInflated says that it comes from one of the kustomization's charts.
	isInflated bool
	// settings are those that it has been under.
	settings []setting
	twins    []twins
}

// twins are the fields that one label or annotation has created in an object. kustomize gives them one node, so a
// later write to any of them changes all, until a JSON patch copies the object.
type twins struct {
	node   *values.Node
	fields []manifest.Field
}

func newObject(node *values.Node) *object {
	return &object{
		Object: Object{Node: node, DeclaredName: node.TextAt("metadata", "name")},
		ids:    []resid.ResId{idOf(node)},
	}
}

// idOf avoids kustomize's constructors, which read its API schema.
func idOf(node *values.Node) resid.ResId {
	group, version := resid.ParseGroupVersion(node.TextAt("apiVersion"))
	return resid.ResId{
		Gvk:       resid.Gvk{Group: group, Version: version, Kind: node.TextAt("kind")},
		Name:      node.TextAt("metadata", "name"),
		Namespace: node.TextAt("metadata", "namespace"),
	}
}

func (o *object) id() resid.ResId { return o.ids[len(o.ids)-1] }

func (o *object) become(node *values.Node) {
	o.Node = node
	for i, group := range o.twins {
		existing := slices.DeleteFunc(group.fields, func(field manifest.Field) bool { return o.get(field) == nil })
		o.twins[i].fields = existing
		if j := slices.IndexFunc(existing, func(field manifest.Field) bool { return o.get(field) != group.node }); j >= 0 {
			o.twins[i].node = o.get(existing[j])
			for _, field := range existing {
				o.Node = put(o.Node, field, o.twins[i].node)
			}
		}
	}
	if id := idOf(node); id != o.id() {
		o.ids = append(o.ids, id)
	}
}

func (o *object) get(field manifest.Field) *values.Node { return field.NodeIn(o.Node) }

// write sets a field, which then remembers what it held.
func (o *object) write(field manifest.Field, value *values.Node) {
	if value != nil {
		o.become(put(o.Node, field, override(o.get(field), value)))
	}
}

func (o *object) noteRemoval(field manifest.Field, by *values.Node) {
	causes := &o.removed
	for _, step := range field {
		causes = causes.In(cmp.Or(step.Name, manifest.Position(step.Index)))
	}
	causes.Own = []manifest.Cause{{Origin: by.Origin}}
}
