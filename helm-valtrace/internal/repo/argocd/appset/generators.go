package appset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// generate runs one entry of a list of generators. depth counts the matrix and merge generators around it.
func (x *expansion) generate(ctx context.Context, entry *values.Node, depth int) ([]generated, error) {
	kinds := slices.DeleteFunc(entry.Names(), func(name string) bool {
		return name == "selector" || entry.Fields[name].Kind == values.Null
	})
	if entry.Kind == values.Map && len(entry.Fields) == 0 && depth == 0 {
		return nil, nil // an operator fills it in, and until then Argo CD only logs a warning
	}
	if len(kinds) == 0 || len(kinds) > 1 && depth > 0 {
		return nil, invalid(entry, "this should hold one generator, and holds %d", len(kinds)).
			Fix("check the indentation; a generator without settings is written as clusters: {}")
	}
	var all []generated
	for _, kind := range kinds {
		sets, err := x.run(ctx, kind, entry.Fields[kind], depth)
		if err == nil {
			err = x.count(entry, len(sets))
		}
		if err != nil {
			return nil, err
		}
		all = append(all, sets...)
	}
	selects, err := selector(entry.Find("selector"))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(g generated) bool { return !selects(g.parameters) }), ctx.Err()
}

func (x *expansion) count(at *values.Node, more int) error {
	if x.made += more; x.made > MaxParameterSets {
		return tooMany(at)
	}
	return nil
}

func tooMany(at *values.Node) error {
	return diag.Errorf(at.Origin, "the generators give more than the limit of %d parameter sets", MaxParameterSets).
		Under("limit", "").
		Fix("split the ApplicationSet")
}

func (x *expansion) run(ctx context.Context, kind string, generator *values.Node, depth int) ([]generated, error) {
	if (kind == "matrix" || kind == "merge") && depth > 1 {
		return nil, invalid(generator, "Argo CD nests matrix and merge generators only once").Fix("flatten them")
	}
	switch kind {
	case "list":
		return x.list(generator)
	case "git":
		return x.git(generator)
	case "clusters":
		return x.clusters(ctx, generator)
	case "matrix":
		return x.matrix(ctx, generator, depth+1)
	case "merge":
		return x.merge(ctx, generator, depth+1)
	case "scmProvider", "pullRequest", "plugin", "clusterDecisionResource":
		return nil, NotExpanded(generator, "the %s generator asks a server, so its Applications are left out", kind)
	}
	return nil, invalid(generator, "Argo CD has no generator %s", kind).Fix("check its name and its indentation")
}

func (x *expansion) list(generator *values.Node) ([]generated, error) {
	var sets []generated
	for _, element := range generator.ItemsAt("elements") {
		if element.Kind != values.Map {
			return nil, invalid(element, "an element is a map, and this is %s", element.Kind).Fix("write - name: value")
		}
		p := element.Tree()
		if !x.renderer.goTemplate {
			var err error
			if p, err = flatElement(element); err != nil {
				return nil, err
			}
		}
		sets = append(sets, generated{p, []*values.Node{element}})
	}
	if text := generator.Find("elementsYaml"); text.TextAt() != "" {
		more, err := readSets(x.places.Embedded(text))
		return append(sets, more...), err
	}
	return sets, nil
}

// flatElement reads an element for the older syntax, which takes only strings and a map of them under values.
func flatElement(element *values.Node) (parameters, error) {
	fields := maps.Clone(element.Fields)
	if nested := fields["values"]; nested != nil && nested.Kind == values.Map {
		delete(fields, "values")
		for name, field := range nested.Fields {
			fields["values."+name] = field
		}
	}
	p := parameters{}
	for _, name := range lists.Keys(fields) {
		if _, isString := fields[name].Value.(string); !isString {
			return nil, invalid(fields[name], "without goTemplate, %s must be a string", name).
				Fix("put it in quotes, or set goTemplate: true")
		}
		p[name] = fields[name].Value
	}
	return p, nil
}

// readSets reads YAML that holds one parameter set or a list of them.
func readSets(text source.Span) ([]generated, error) {
	documents, _, err := values.Parse(text)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	if documents[0].Kind != values.List {
		root, err := provider.ReadYAML(text)
		if err != nil {
			return nil, err
		}
		return []generated{{root.Tree(), []*values.Node{root}}}, nil
	}
	sets, err := fromYAML[[]parameters](string(text.Data))
	if err != nil || len(sets) != len(documents[0].Items) {
		return nil, invalid(documents[0], "each item of this list should be a map").Fix("write - name: value")
	}
	all := make([]generated, len(sets))
	for i, p := range sets {
		all[i] = generated{p, []*values.Node{documents[0].Items[i]}}
	}
	return all, nil
}

// addValues adds a generator's values field, whose templates see the generator's own parameters.
func (x *expansion) addValues(g *generated, generator *values.Node) error {
	field := generator.Find("values")
	if field == nil || field.IsLeaf() {
		return nil
	}
	filled := map[string]string{}
	for _, name := range field.Names() {
		var err error
		if filled[name], err = x.renderer.render(field.TextAt(name), g.parameters, x.renderer.option); err != nil {
			return templateError(field.Fields[name], err)
		}
	}
	x.put(g.parameters, "values", filled)
	g.inputs = append(g.inputs, field)
	return nil
}

// put adds a map to a parameter set: whole for Go templates, and otherwise key by key.
func (x *expansion) put(p parameters, name string, texts map[string]string) {
	if x.renderer.goTemplate {
		p[name] = texts
		return
	}
	for key, text := range texts {
		p[name+"."+key] = text
	}
}

// flatten spells a parameter set as dotted names and text.
func flatten(p parameters) map[string]string {
	flat := map[string]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, field := range value {
				add(name+"."+key, field)
			}
		case map[string]string:
			for key, field := range value {
				add(name+"."+key, field)
			}
		case []any:
			for i, item := range value {
				add(name+"."+strconv.Itoa(i), item)
			}
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	for name, value := range p {
		add(name, value)
	}
	return flat
}
