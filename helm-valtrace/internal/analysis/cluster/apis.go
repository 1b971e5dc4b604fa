// Package cluster finds what a chart asks of the cluster that it goes to, and answers where no cluster is at hand.
package cluster

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

const apiPattern = `([a-z0-9.-]+/)?v\d+((alpha|beta)\d+)?(/[A-Z]\w*)?`

var (
	apiText    = regexp.MustCompile(`^` + apiPattern + `$`)
	apiLiteral = regexp.MustCompile(`"(` + apiPattern + `)"`)
)

// AskedAPIs lists the API versions, alone or with a kind, that a chart may look for in .Capabilities.
func AskedAPIs(chart *engine.Chart, user map[string]any) (asked []string) {
	isIndirect := false
	for _, text := range templatesWith(chart, "APIVersions") {
		for line := range bytes.Lines(text) {
			if bytes.Contains(line, []byte("APIVersions")) {
				literals := literalsIn(line)
				asked, isIndirect = append(asked, literals...), isIndirect || len(literals) == 0
			}
		}
	}
	if !isIndirect {
		return lists.Unique(asked)
	}
	// A helper is given the name, which then stands in another template or in the values.
	for _, text := range templatesWith(chart, `/v`) {
		asked = append(asked, literalsIn(text)...)
	}
	add := func(text string) {
		if apiText.MatchString(text) {
			asked = append(asked, text)
		}
	}
	values.EachText(user, add)
	for _, part := range chart.All() {
		values.EachText(part.Values, add)
	}
	return lists.Unique(asked)
}

func literalsIn(text []byte) []string {
	return lists.Map(apiLiteral.FindAllSubmatch(text, -1), func(match [][]byte) string { return string(match[1]) })
}

// templatesWith returns the templates, also those of subcharts, in which a word stands.
func templatesWith(chart *engine.Chart, word string) (texts [][]byte) {
	for _, part := range chart.All() {
		for _, template := range part.Templates {
			if bytes.Contains(template.Data, []byte(word)) {
				texts = append(texts, template.Data)
			}
		}
	}
	return texts
}

// Matter reports whether a chart renders otherwise in a cluster that also serves some APIs.
func Matter(e engine.Engine, chart *engine.Chart, user map[string]any, o engine.RenderOptions, apis []string) bool {
	o.Lenient = true
	without, failure := engine.RenderPinned(e, chart, user, o, engine.FirstSeed)
	o.APIVersions = slices.Concat(o.APIVersions, apis)
	with, err := engine.RenderPinned(e, chart, user, o, engine.FirstSeed)
	return (failure == nil) != (err == nil) || with.Excused != without.Excused || !maps.Equal(with.Files, without.Files)
}

// DefinitionKind is the kind of the objects that add an API.
const DefinitionKind = "CustomResourceDefinition"

// ServedBy lists what a CustomResourceDefinition adds to .Capabilities. Helm and Argo CD both name each served
// version alone, and with its kind.
func ServedBy(object manifest.Object) (apis []string) {
	if object.Text("kind") != DefinitionKind {
		return nil
	}
	spec, _ := object["spec"].(map[string]any)
	versions, _ := spec["versions"].([]any)
	for _, item := range versions {
		if version, _ := item.(map[string]any); version["served"] == true {
			api := object.Text("spec", "group") + "/" + manifest.Object(version).Text("name")
			apis = append(apis, api, api+"/"+object.Text("spec", "names", "kind"))
		}
	}
	return apis
}
