package appset

import (
	"maps"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/values"
)

// ownTemplate returns the template that a generator has for itself, or nil.
func ownTemplate(generator *values.Node) *values.Node {
	for _, name := range generator.Names() {
		if template := generator.Find(name, "template"); template != nil {
			return template
		}
	}
	return nil
}

// withDefaults fills the empty fields of a generator's template from the ApplicationSet's.
func withDefaults(own, defaults *values.Node) *values.Node {
	if isEmpty(own) {
		return defaults
	}
	if own.Kind != values.Map || defaults.Kind != values.Map {
		return own
	}
	merged := *own
	merged.Fields = maps.Clone(own.Fields)
	for name, field := range defaults.Fields {
		// To Argo CD a valuesObject is one piece of text.
		if name != "valuesObject" || own.Fields[name] == nil {
			merged.Fields[name] = withDefaults(own.Fields[name], field)
		}
	}
	return &merged
}

func isEmpty(node *values.Node) bool {
	if node == nil {
		return true
	}
	return len(node.Fields)+len(node.Items) == 0 && (node.Value == nil || node.Value == "" || node.Value == false)
}

// patched applies a templatePatch that has been filled in. It is a strategic merge patch, but no list of an
// Application's spec has a merge key, so it works as a JSON merge patch does.
func (x *expansion) patched(app, text *values.Node) (*values.Node, error) {
	patch, err := provider.ReadYAML(x.places.Embedded(text))
	if err != nil {
		return nil, err
	}
	valuesObject := values.Path{"spec", "source", "helm", "valuesObject"}
	if own, other := app.Find(valuesObject...), patch.Find(valuesObject...); own != nil && other != nil {
		for _, name := range other.Names() {
			field := other.Fields[name]
			if under := own.Find(name); under != nil && under.Kind == field.Kind && field.Kind > values.Scalar {
				return nil, invalid(field, "Argo CD cannot merge %s, which the template's valuesObject has too", name).
					See(under.Origin, "in the template").
					Fix("keep the whole key in one of the two")
			}
		}
	}
	var directive *values.Node
	patch.Walk(func(path values.Path, field *values.Node) bool {
		if path[len(path)-1] == "$patch" {
			directive = field
		}
		return true
	})
	if directive != nil {
		return nil, NotExpanded(directive, "a templatePatch with a $patch directive is not expanded")
	}
	patched := MergePatch(app, patch)
	if project := app.Find("spec", "project"); project != nil {
		patched = patched.With(values.Path{"spec", "project"}, project)
	}
	return patched, nil
}

// MergePatch applies a JSON merge patch (RFC 7386): maps merge, a null deletes, and all else replaces.
func MergePatch(document, patch *values.Node) *values.Node {
	if patch.Kind != values.Map {
		return values.Merge(document, patch)
	}
	merged := *patch
	merged.Fields = map[string]*values.Node{}
	if document != nil && document.Kind == values.Map {
		merged.Origin = document.Origin
		maps.Copy(merged.Fields, document.Fields)
	}
	for name, field := range patch.Fields {
		if field.Kind == values.Null {
			delete(merged.Fields, name)
		} else {
			merged.Fields[name] = MergePatch(merged.Fields[name], field)
		}
	}
	return &merged
}
