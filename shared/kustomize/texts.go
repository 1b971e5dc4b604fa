package kustomize

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// RuleValuesReplaced marks the Helm values that are lost because they stand in a text, which kustomize cannot merge.
const RuleValuesReplaced = "values-replaced"

// discardedValues warns of a text of values that drops half or more of the keys of the one that it replaces, and so
// was probably meant to add to it. A copy that leaves out a few gets a note.
func (o Object) discardedValues() (findings diag.List) {
	manifest.WalkNodes(o.Node, func(field manifest.Field, text *values.Node) {
		if len(text.Replaced) == 0 || !o.holdsValues(field) {
			return
		}
		old, now := valuesIn(text.Replaced[0]), valuesIn(text)
		if old == nil || now == nil {
			return
		}
		keys := old.Keys()
		lost := slices.DeleteFunc(slices.Clone(keys), func(key values.Key) bool { return decides(now, key.Path) })
		if len(lost) == 0 {
			return
		}
		what := lost[0].Key
		if len(lost) > 1 {
			what += " and " + output.Count(len(lost)-1, "other key")
		}
		finding := diag.Warnf(text.Origin, "%s: this text replaces %s whole, and discards %s", o.ID(), field.Named(), what).
			Under(RuleValuesReplaced, o.ID().String()+" "+field.Named()).
			See(text.Replaced[0].Origin, "set here").
			Fix("kustomize cannot merge a text: repeat the keys that you want to keep, or %s", o.mergingForm())
		if 2*len(lost) < len(keys) {
			finding.Severity = diag.Info
		}
		findings.Add(finding)
	})
	return findings
}

// holdsValues knows the fields in which Argo CD, Flux and k3s keep a release's values as text.
func (o Object) holdsValues(field manifest.Field) bool {
	switch name := field.Named(); o.TextAt("kind") {
	case "Application", "ApplicationSet":
		return strings.HasSuffix(name, ".helm.values")
	case "HelmChart", "HelmChartConfig":
		return name == "spec.valuesContent"
	case "ConfigMap":
		return len(field) == 2 && field[0].Name == "data" && field[1].Name == "values.yaml"
	}
	return false
}

func (o Object) mergingForm() string {
	if strings.HasPrefix(o.TextAt("kind"), "Application") {
		return "use valuesObject in both files"
	}
	return "give the release a second layer of values"
}

// valuesIn returns nil for a text that is no YAML map, as one with a template in it may be.
func valuesIn(text *values.Node) *values.Node {
	documents, _, err := values.Parse(source.Span{Data: []byte(text.Text)})
	if err != nil || len(documents) != 1 || documents[0].Kind != values.Map {
		return nil
	}
	return documents[0]
}

// decides reports whether a tree has a key, or puts something else than a map in the place of one above it.
func decides(tree *values.Node, key values.Path) bool {
	for _, name := range key {
		if tree = tree.Fields[name]; tree == nil || tree.Kind != values.Map {
			break
		}
	}
	return tree != nil
}
