package postrender

import (
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// IsWritten reports whether a step has written a node of a traced object, and not Helm.
func IsWritten(node *values.Node) bool { return node != nil && node.Origin.Kind != diag.Chart }

// Leaves visits each single value and each empty map or list at or below a node, in order. The node may be nil.
func Leaves(node *values.Node, visit func(field manifest.Field, leaf *values.Node)) {
	manifest.WalkNodes(node, func(field manifest.Field, part *values.Node) {
		if len(part.Fields)+len(part.Items) == 0 {
			visit(field, part)
		}
	})
}

// Writer returns the line of the step that has set or removed a field, or anything in it. It is zero if none has.
func (o Object) Writer(field manifest.Field) diag.Origin {
	if o.Traced.Node == nil {
		return diag.Origin{}
	}
	node, exists := o.Traced.At(field)
	at := o.Traced.RemovedBy(field)
	// A list or a single value stands whole in the place of Helm's, while a map is merged.
	if !exists && (at.Source != "" || node.Kind == values.Map && node.Replaced == nil) {
		return at
	}
	Leaves(node, func(_ manifest.Field, leaf *values.Node) {
		if at.Source == "" && IsWritten(leaf) {
			at = leaf.Origin
		}
	})
	return at
}

// LearnSecrets records the secrets that the steps hold, whether or not they reach an object.
func (o *Output) LearnSecrets(secrets *secret.Collector) {
	for _, object := range o.Objects {
		if object.Traced.Node != nil && object.Text("kind") == "Secret" {
			secrets.LearnObject(object.Object)
		}
		Leaves(object.Traced.Node, func(field manifest.Field, leaf *values.Node) {
			if !IsWritten(leaf) {
				return
			}
			for _, write := range append([]*values.Node{leaf}, leaf.Replaced...) {
				learn(secrets, object.Text("kind"), pathIn(object.Object, field), write)
			}
		})
	}
	for _, patch := range o.Patches {
		if patch.Document.Kind == values.Map {
			secrets.LearnObject(patch.Document.Tree())
		}
		for _, operation := range patch.Document.Items {
			if value := operation.Find("value"); value != nil {
				learn(secrets, patch.Kind, strings.Split(operation.TextAt("path"), "/")[1:], value)
			}
		}
	}
}

func learn(secrets *secret.Collector, kind string, path values.Path, value *values.Node) {
	if kind == "Secret" && len(path) > 0 && (path[0] == "data" || path[0] == "stringData") {
		secrets.Hide(path, value.Plain())
	} else {
		secrets.Learn(path, value.Plain())
	}
}

// pathIn spells a field by its keys. The value of a variable goes by the variable's name.
func pathIn(object manifest.Object, field manifest.Field) (path values.Path) {
	for i, step := range field {
		switch name := manifest.ItemName(field[:i].In(object)); {
		case step.Name == "value" && name != "":
			path = append(path, name)
		case !step.IsItem():
			path = append(path, step.Name)
		}
	}
	return path
}
