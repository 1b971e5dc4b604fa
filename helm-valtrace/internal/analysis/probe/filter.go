package probe

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
)

// Filter narrows a render to some objects and some templates. Each is a glob.
type Filter struct{ Objects, Templates []string }

func matchesObject(pattern, object string) bool {
	if !strings.Contains(pattern, "/") {
		pattern += "/*"
	}
	// A bad pattern matches nothing, which Check reports.
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(object))
	return matched
}

func matchesTemplate(pattern, template string) bool {
	matched, _ := path.Match(filepath.ToSlash(pattern), template)
	return matched
}

// templateOf leaves out the chart's name, as helm template does.
func templateOf(manifest *Manifest) string {
	_, name, _ := strings.Cut(manifest.File, "/")
	return name
}

// Shows takes nil for an object that is in no manifest.
func (f Filter) Shows(object string, in *Manifest) bool {
	isObject := func(pattern string) bool { return matchesObject(pattern, object) }
	isTemplate := func(pattern string) bool { return in != nil && matchesTemplate(pattern, templateOf(in)) }
	return (len(f.Objects) == 0 || slices.ContainsFunc(f.Objects, isObject)) &&
		(len(f.Templates) == 0 || slices.ContainsFunc(f.Templates, isTemplate))
}

// Check reports each pattern that matches nothing.
func (f Filter) Check(manifests []*Manifest) error {
	var objects, templates []string
	for _, manifest := range manifests {
		objects, templates = append(objects, manifest.Object()), append(templates, templateOf(manifest))
	}
	return slices.Concat(
		f.UnmatchedObjects(objects),
		unmatched("--show-only", f.Templates, templates, matchesTemplate),
	).Err()
}

// UnmatchedObjects reports each pattern of an object that matches none of these.
func (f Filter) UnmatchedObjects(objects []string) diag.List {
	return unmatched("--object", f.Objects, objects, matchesObject)
}

func unmatched(flag string, patterns, names []string, matches func(pattern, name string) bool) diag.List {
	var problems diag.List
	for _, pattern := range patterns {
		if slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) }) {
			continue
		}
		problems.Add(diag.Errorf(diag.Origin{}, "%s %s matches nothing in this render", flag, pattern).
			Fix("leave out %s to see all that is rendered", flag).Suggest(pattern, names))
	}
	return problems
}
