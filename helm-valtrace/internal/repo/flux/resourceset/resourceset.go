// Package resourceset makes the objects of the Flux operator's ResourceSets, where their inputs stand in the
// repository. Each field keeps its line in the template, and knows the inputs that it uses.
package resourceset

import (
	"errors"
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Group is the API group of the Flux operator.
const Group = "fluxcd.controlplane.io"

// ErrNeedsID is for a template that reads the id of a static provider, which the operator makes from its UID.
var ErrNeedsID = errors.New("it uses the id of an input provider, which only the cluster knows")

func invalid(at diag.Origin, format string, args ...any) *diag.Finding {
	return diag.Errorf(at, format, args...).Under("flux", "")
}

// Expand returns the objects of a set with some static providers, before its commonMetadata. No error quotes a value.
func Expand(set *values.Node, providers []*values.Node, files *source.Set) ([]kustomize.Object, error) {
	spec := set.Find("spec")
	steps := spec.ItemsAt("steps")
	if len(steps) == 0 {
		steps = []*values.Node{spec}
	} else if len(spec.ItemsAt("resources")) > 0 || spec.TextAt("resourcesTemplate") != "" {
		return nil, invalid(steps[0].Origin, "a ResourceSet cannot have resources beside its steps").
			Fix("move them into a step")
	}
	inputs, err := combine(set, providers)
	if err != nil || len(inputs) == 0 && len(spec.ItemsAt("inputsFrom")) > 0 {
		return nil, err
	}
	r := &renderer{files: files, budget: maxOutput}
	var all []kustomize.Object
	earlier := map[manifest.ID]bool{}
	for _, step := range steps {
		objects, err := r.step(step, inputs)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(objects, func(o kustomize.Object) bool { return earlier[o.ID()] }); i >= 0 {
			return nil, invalid(objects[i].Origin, "an earlier step makes this object too").Fix("keep one of them")
		}
		maps.Copy(earlier, lists.Set(objects, kustomize.Object.ID))
		all = append(all, objects...)
	}
	return all, nil
}

// step keeps the first object of each name.
func (r *renderer) step(step *values.Node, inputs []*values.Node) (objects []kustomize.Object, _ error) {
	templates, hasInputs := slices.Clone(step.ItemsAt("resources")), len(inputs) > 0
	if step.TextAt("resourcesTemplate") != "" {
		templates = append(templates, step.Find("resourcesTemplate"))
	}
	if !hasInputs {
		inputs = []*values.Node{{Kind: values.Map}}
	}
	isMade := map[manifest.ID]bool{}
	for _, written := range templates {
		made, err := r.render(written, inputs)
		if err != nil {
			return nil, err
		}
		for _, object := range made {
			// Without inputs, the operator does not look at the mark of an item of resources.
			isOff := object.TextAt("metadata", "annotations", Group+"/reconcile") == "disabled" &&
				(hasInputs || written.Kind == values.Scalar)
			if !isOff && !isMade[object.ID()] {
				objects, isMade[object.ID()] = append(objects, object), true
			}
		}
	}
	return objects, nil
}
