package helmcharts

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

// firstLayers stands for the one file that kustomize makes of valuesFile and valuesInline.
func (f finder) firstLayers(chart kustomize.Chart, from target.Chart) ([]target.Layer, error) {
	file, err := f.valuesFile(chart, from)
	if err != nil || len(chart.ValuesInline) == 0 {
		return []target.Layer{file}, err
	}
	inline := values.Bind(chart.ValuesInline, chart.Inline, chart.Entry.Origin)
	own := target.Layer{Kind: diag.File, Name: "valuesInline", Origin: inline.Origin, Values: inline}
	if chart.ValuesMerge == "replace" {
		return []target.Layer{own}, nil
	}
	if mode := chart.ValuesMerge; mode != "" && mode != "override" && mode != "merge" {
		return nil, diag.Errorf(chart.Entry.Origin, "valuesMerge is one of override, merge and replace").
			Under(kustomize.Rule, "")
	}
	fileWins := chart.ValuesMerge == "merge"
	name := file.File
	if file.ChartFile != "" && from.Local {
		name = path.Join(from.Reference, file.ChartFile)
	}
	if name != "" && !kustomize.IsRemote(name) {
		merged, isPlain, err := f.mergeValues(name, file.Kind, inline, fileWins)
		if err != nil || !isPlain {
			own.Name, own.Values = file.Name+" with valuesInline", merged
			return []target.Layer{own}, diag.NamedAt(file.Origin, err)
		}
	} else {
		own.Values = withoutNulls(inline)
	}
	if fileWins {
		return []target.Layer{own, file}, nil
	}
	return []target.Layer{file, own}, nil
}

// valuesFile is the chart's own values.yaml unless another is named: kustomize passes that to Helm once more.
func (f finder) valuesFile(chart kustomize.Chart, from target.Chart) (target.Layer, error) {
	origin := cmp.Or(chart.Entry.Find("valuesFile"), chart.Entry).Origin
	switch {
	case chart.ValuesFile == "":
		return target.Layer{Kind: diag.Chart, Name: "values.yaml", Origin: from.Origin, ChartFile: "values.yaml"}, nil
	case kustomize.IsRemote(chart.ValuesFile):
		return target.Layer{Kind: diag.File, Name: "valuesFile", Origin: origin, File: chart.ValuesFile}, nil
	}
	name, err := f.File(chart.Dir, chart.ValuesFile, origin)
	return target.Layer{Kind: diag.File, Name: name, Origin: origin, File: name}, err
}

// mergeValues merges with kustomize's own code, which drops nulls and reads YAML 1.2. isPlain says that Helm makes
// the same of the two as layers.
func (f finder) mergeValues(
	name string, kind diag.Kind, inline *values.Node, fileWins bool,
) (merged *values.Node, isPlain bool, err error) {
	file, err := f.workspace.Read(name)
	if err != nil {
		return nil, false, err
	}
	span := file.Span()
	span.Origin.Kind = kind
	weak, err := provider.ReadYAML(span)
	if err != nil {
		return nil, false, err
	}
	strong := inline
	if fileWins {
		weak, strong = strong, weak
	}
	tree, err := mergeAsKustomize(file.Text(), inline.Tree(), fileWins)
	if err != nil {
		return nil, false, diag.Errorf(diag.InFile(name), "kustomize cannot merge this file with valuesInline").
			Under(kustomize.Rule, "").
			Fix("look for an empty file, or a key that is a map in only one of them")
	}
	layered := values.Merge(weak, strong)
	merged = values.Rebind(tree, layered, func(values.Path, *values.Node, *values.Node) {})
	return merged, values.Equal(tree, layered.Tree()), nil
}

func mergeAsKustomize(file string, inline map[string]any, fileWins bool) (tree map[string]any, err error) {
	weak, fileErr := kyaml.Parse(file)
	strong, inlineErr := kyaml.FromMap(inline)
	if err := errors.Join(fileErr, inlineErr); err != nil {
		return nil, err
	}
	if fileWins {
		weak, strong = strong, weak
	}
	output, err := merge2.Merge(strong, weak.Copy(), kyaml.MergeOptions{})
	if err != nil {
		return nil, err
	}
	// Printing the output would give a number the quotes of the value that it has replaced.
	merged, err := output.Map()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(merged)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &tree)
	return tree, err
}

func withoutNulls(node *values.Node) *values.Node {
	for name, field := range node.Fields {
		switch field.Kind {
		case values.Null:
			node = node.WithField(name, nil)
		case values.Map:
			node = node.WithField(name, withoutNulls(field))
		}
	}
	return node
}
