// Package schema checks values against values.schema.json, and says what a schema knows about a key.
//
// It uses the validator of both Helm majors, set up as they do.
// Helm's own function returns only text, without the keys.
package schema

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	helmutil "helm.sh/helm/v4/pkg/chart/common/util"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/fetch"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

const fileName = "values.schema.json"

// Set compiles each chart's schema once. The zero Set is ready, and safe for concurrent use.
type Set struct {
	// Offline downloads nothing, and Confined reads no file. A $ref to such a schema then allows any value.
	Offline, Confined bool
	// Journal may be nil.
	Journal *workspace.Journal

	byPrefix workers.Memo[string, compiled]
}

type compiled struct {
	schema *jsonschema.Schema
	err    error
	// skipped says that a $ref was not followed.
	skipped bool
}

// allowAll loads the schema that allows any value, which is what Helm takes a urn: reference for.
type allowAll struct{ used *bool }

func (a allowAll) Load(string) (any, error) {
	*a.used = true
	return true, nil
}

// unrecorded reads past the workspace.
type unrecorded struct {
	jsonschema.URLLoader
	journal *workspace.Journal
}

func (u unrecorded) Load(address string) (any, error) {
	u.journal.Abandon()
	return u.URLLoader.Load(address)
}

// of has no schema for a chart without one.
func (s *Set) of(chart *engine.Chart) compiled {
	if chart.Schema == nil {
		return compiled{}
	}
	return s.byPrefix.Get(chart.Prefix, func() compiled { return s.compile(chart) })
}

func (s *Set) compile(chart *engine.Chart) (result compiled) {
	client := &http.Client{Timeout: 15 * time.Second, Transport: fetch.LimitedTransport()}
	var web jsonschema.URLLoader = unrecorded{(*helmutil.HTTPURLLoader)(client), s.Journal}
	var disk jsonschema.URLLoader = unrecorded{jsonschema.FileLoader{}, s.Journal}
	if s.Offline {
		web = allowAll{&result.skipped}
	}
	if s.Confined {
		disk = allowAll{&result.skipped}
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{"file": disk, "http": web, "https": web, "urn": allowAll{new(bool)}})
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(chart.Schema))
	if err == nil {
		err = compiler.AddResource("file:///"+fileName, document)
	}
	if err == nil {
		result.schema, err = compiler.Compile("file:///" + fileName)
	}
	// A pointer into a schema that was not read leads nowhere, which is no fault of the chart's.
	if err != nil && !result.skipped {
		result.err = diag.Errorf(chart.Origin(fileName), "Helm cannot use this schema: %v", err).
			Fix("repair it; until then Helm refuses every install")
	}
	return result
}

// at returns the parts of a chart's schema that describe the key at path, which is relative to the chart.
func (s *Set) at(chart *engine.Chart, path values.Path) []*jsonschema.Schema {
	root := s.of(chart).schema // Check reports a broken one
	parts := expand(nil, root)
	for _, name := range path {
		var below []*jsonschema.Schema
		for _, part := range parts {
			if name == references.Item {
				items, _ := part.Items.(*jsonschema.Schema)
				below = expand(expand(below, items), part.Items2020)
				continue
			}
			if property := part.Properties[name]; property != nil {
				below = expand(below, property)
			} else if others, ok := part.AdditionalProperties.(*jsonschema.Schema); ok {
				below = expand(below, others)
			}
			for pattern, property := range part.PatternProperties {
				if pattern.MatchString(name) {
					below = expand(below, property)
				}
			}
		}
		parts = below
	}
	return parts
}

// expand adds a schema, and those that it refers to or is combined from.
func expand(parts []*jsonschema.Schema, schema *jsonschema.Schema) []*jsonschema.Schema {
	if schema == nil || slices.Contains(parts, schema) {
		return parts
	}
	parts = append(parts, schema)
	single := []*jsonschema.Schema{schema.Ref, schema.Then, schema.Else}
	for _, other := range slices.Concat(single, schema.AllOf, schema.AnyOf, schema.OneOf) {
		parts = expand(parts, other)
	}
	return parts
}

// Accepts reports whether a chart's schema takes these values. A chart without a usable schema takes any.
func (s *Set) Accepts(chart *engine.Chart, tree any) bool {
	schema := s.of(chart).schema // Check reports a broken one
	return schema == nil || schema.Validate(tree) == nil
}

// Knows reports whether a chart's schema describes a key.
func (s *Set) Knows(chart *engine.Chart, path values.Path) bool { return len(s.at(chart, path)) > 0 }

// TakesEitherShape reports whether a chart's schema names both a map and another type for a key.
func (s *Set) TakesEitherShape(chart *engine.Chart, path values.Path) bool {
	var types []string
	for _, part := range s.at(chart, path) {
		if part.Types != nil {
			types = append(types, part.Types.ToStrings()...)
		}
	}
	isOther := func(name string) bool { return name != "object" && name != "null" }
	return slices.Contains(types, "object") && slices.ContainsFunc(types, isOther)
}

// Names lists the keys that a chart's schema declares in the map at path.
func (s *Set) Names(chart *engine.Chart, path values.Path) []string {
	declared := func(part *jsonschema.Schema) []string { return lists.Keys(part.Properties) }
	names := lists.FlatMap(s.at(chart, path), declared)
	slices.Sort(names)
	return names
}

// Constraint spells what a chart's schema asks of a key, or returns "".
func (s *Set) Constraint(chart *engine.Chart, path values.Path) string {
	var asks []string
	parts := s.at(chart, path)
	for _, part := range parts {
		if ask := strings.Join(keywords(part), ", "); ask != "" && !slices.Contains(asks, ask) {
			asks = append(asks, ask)
		}
	}
	joint := "; "
	if slices.ContainsFunc(parts, func(p *jsonschema.Schema) bool { return len(p.AnyOf)+len(p.OneOf) > 0 }) {
		joint = "; or "
	}
	text := strings.Join(asks, joint)
	requires := func(parent *jsonschema.Schema) bool { return slices.Contains(parent.Required, path[len(path)-1]) }
	if len(path) > 0 && slices.ContainsFunc(s.at(chart, path[:len(path)-1]), requires) {
		return strings.TrimSuffix("required, "+text, ", ")
	}
	return text
}

func keywords(s *jsonschema.Schema) []string {
	var words []string
	if s.Types != nil {
		words = append(words, strings.Join(s.Types.ToStrings(), " or "))
	}
	if s.Enum != nil {
		words = append(words, "one of "+choices(s.Enum.Values))
	}
	if s.Const != nil {
		words = append(words, fmt.Sprint("exactly ", *s.Const))
	}
	if s.Pattern != nil {
		words = append(words, "matching "+s.Pattern.String())
	}
	words = append(words, numberBounds(s)...)
	sizes := map[string]*int{
		"minLength": s.MinLength,
		"maxLength": s.MaxLength,
		"minItems":  s.MinItems,
		"maxItems":  s.MaxItems,
	}
	for label, limit := range sizes {
		if limit != nil {
			words = append(words, fmt.Sprintf("%s %d", label, *limit))
		}
	}
	slices.Sort(words[min(1, len(words)):])
	return words
}
