package generate

import (
	"strings"
)

// checkNameReferences checks generatorOptions.references, which kustomize would pass over if they were incomplete.
func (g *generator) checkNameReferences() {
	for _, reference := range g.spec.GeneratorOptions.References {
		g.require(reference.Kind, "add the kind of the object that holds the name, such as ServiceMonitor")
		g.require(reference.To, "add to: Secret, or to: ConfigMap")
		const example = "spec/endpoints/basicAuth/password/name"
		if g.require(reference.Path, "add the path of the field, such as "+example) {
			first, _, _ := strings.Cut(reference.Path.Value, "/")
			if strings.Contains(first, ".") || strings.Contains(reference.Path.Value, "[") {
				g.findings.Add(reference.Path.Errorf("path", "this path needs slashes between its keys, and no indexes").
					Fix("write it like %s", example))
			}
		}
	}
}
