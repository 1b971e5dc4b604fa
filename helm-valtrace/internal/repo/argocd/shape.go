package argocd

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// shape is as much of the Application's schema as says whether the API server takes a source.
type shape struct {
	// name is how a message calls it. The zero shape takes anything.
	name   string
	fields map[string]shape
	// item is the shape of a list's items, or of the values of a map with any keys.
	item *shape
}

func sourceShape() shape {
	text, boolean := shape{name: "a string"}, shape{name: "a boolean"}
	listOf := func(item shape) shape { return shape{name: "a list", item: &item} }
	object := func(fields map[string]shape) shape { return shape{name: "a map", fields: fields} }
	pairs := shape{name: "a map", item: &text}
	variables := listOf(object(map[string]shape{"name": text, "value": text, "code": boolean}))
	selector := map[string]shape{}
	for _, name := range selectorFields() {
		selector[name] = text
	}
	return object(map[string]shape{
		"repoURL": text, "path": text, "chart": text, "targetRevision": text, "tagPrefix": text, "ref": text,
		"name": text, "plugin": {},
		"kustomize": object(map[string]shape{
			"namePrefix": text, "nameSuffix": text, "namespace": text, "version": text, "kubeVersion": text,
			"apiVersions": listOf(text), "images": listOf(text), "components": listOf(text),
			"commonLabels": pairs, "commonAnnotations": pairs, "commonAnnotationsEnvsubst": boolean,
			"forceCommonLabels": boolean, "forceCommonAnnotations": boolean, "ignoreMissingComponents": boolean,
			"labelWithoutSelector": boolean, "labelIncludeTemplates": boolean,
			"replicas": listOf(object(map[string]shape{"name": text, "count": {}})),
			"patches":  listOf(object(map[string]shape{"path": text, "patch": text, "target": object(selector), "options": {}})),
		}),
		"directory": object(map[string]shape{
			"recurse": boolean, "include": text, "exclude": text, "disableExtensionFilter": boolean,
			"jsonnet": object(map[string]shape{"extVars": variables, "tlas": variables, "libs": listOf(text)}),
		}),
		"helm": object(map[string]shape{
			"releaseName": text, "namespace": text, "version": text, "kubeVersion": text, "apiVersions": listOf(text),
			"valueFiles": listOf(text), "values": text, "valuesObject": object(nil),
			"parameters":      listOf(object(map[string]shape{"name": text, "value": text, "forceString": boolean})),
			"fileParameters":  listOf(object(map[string]shape{"name": text, "path": text})),
			"passCredentials": boolean, "ignoreMissingValueFiles": boolean,
			"skipCrds": boolean, "skipTests": boolean, "skipSchemaValidation": boolean,
		}),
	})
}

// selectorFields are those of a patch's target.
func selectorFields() []string {
	return []string{"group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector"}
}

func shapeName(node *values.Node) string {
	switch node.Value.(type) {
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case nil:
		return node.Kind.String()
	}
	return "a number"
}

// check gives an error for a wrong type, which the API server refuses, and a warning for a field that it drops.
func (s shape) check(field string, node *values.Node) diag.List {
	if s.name == "" || node.Kind == values.Null {
		return nil
	}
	if found := shapeName(node); found != s.name {
		finding := invalid(node, "%s should be %s, and is %s", field, s.name, found).
			Fix("check the indentation and the quotes")
		switch {
		case field == "values" && node.Kind == values.Map:
			finding.Fix("write values: | or valuesObject:")
		case s.name == "a string" && node.Kind == values.Scalar:
			finding.Fix("put it in quotes")
		}
		return diag.List{finding}
	}
	var findings diag.List
	for _, item := range node.Items {
		findings = append(findings, s.item.check("an item of "+field, item)...)
	}
	if s.fields == nil && s.item == nil {
		return findings
	}
	for _, name := range node.Names() {
		if inner, known := s.fields[name]; known {
			findings = append(findings, inner.check(name, node.Fields[name])...)
		} else if s.item != nil {
			findings = append(findings, s.item.check("a value of "+field, node.Fields[name])...)
		} else {
			findings.Add(s.unknown(name, node.Fields[name]))
		}
	}
	return findings
}

func (s shape) unknown(name string, node *values.Node) error {
	finding := diag.Warnf(node.Origin, "Argo CD has no field %s here, so it has no effect", name).
		Under(ruleUnknownField, "")
	if _, inHelm := s.fields["helm"].fields[name]; inHelm {
		return finding.Fix("move it under helm")
	}
	return finding.Fix("check its name and its indentation").Suggest(name, slices.Sorted(maps.Keys(s.fields)))
}
