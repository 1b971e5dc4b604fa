package question

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/shared/diag"
)

// ManifestFilter narrows a render to some objects and some templates. Each is a glob.
type ManifestFilter struct{ Objects, Templates []string }

func matchesObject(pattern, object string) bool {
	if !strings.Contains(pattern, "/") {
		pattern += "/*"
	}
	// A bad pattern matches nothing, which check reports.
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(object))
	return matched
}

func matchesTemplate(pattern, template string) bool {
	matched, _ := path.Match(filepath.ToSlash(pattern), template)
	return matched
}

// templateOf leaves out the chart's name, as helm template does.
func templateOf(manifest *probe.Manifest) string {
	_, name, _ := strings.Cut(manifest.File, "/")
	return name
}

// shows takes nil for an object that is in no manifest.
func (f ManifestFilter) shows(object string, in *probe.Manifest) bool {
	isObject := func(pattern string) bool { return matchesObject(pattern, object) }
	isTemplate := func(pattern string) bool { return in != nil && matchesTemplate(pattern, templateOf(in)) }
	return (len(f.Objects) == 0 || slices.ContainsFunc(f.Objects, isObject)) &&
		(len(f.Templates) == 0 || slices.ContainsFunc(f.Templates, isTemplate))
}

// check reports each pattern that matches nothing.
func (f ManifestFilter) check(manifests []*probe.Manifest) error {
	var objects, templates []string
	for _, manifest := range manifests {
		objects, templates = append(objects, manifest.Object()), append(templates, templateOf(manifest))
	}
	return slices.Concat(
		unmatched("--object", f.Objects, objects, matchesObject),
		unmatched("--show-only", f.Templates, templates, matchesTemplate),
	).Err()
}

func unmatched(flag string, patterns, names []string, matches func(pattern, name string) bool) diag.List {
	var problems diag.List
	for _, pattern := range patterns {
		if slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) }) {
			continue
		}
		finding := diag.Errorf(diag.Origin{}, "%s %s matches nothing in this render", flag, pattern).
			Fix("leave out %s to see all that is rendered", flag)
		if near, ok := diag.Nearest(pattern, names); ok {
			finding.Fix("did you mean %s?", near)
		}
		problems.Add(finding)
	}
	return problems
}
