// Package check looks at an app's objects after kustomize has built them. It finds what the API server would refuse,
// and what it would accept although it cannot work. It needs no cluster.
package check

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// App is a built app.
type App struct {
	Objects []manifest.Object
	// Cause returns the line behind a field of an object.
	Cause func(manifest.ID, manifest.Field) diag.Origin
	// Stem returns an object's name without the hash that kustomize has added.
	Stem func(manifest.ID) string
}

// Findings runs all the checks.
func (a App) Findings() diag.List {
	pods := podTemplates(a.Objects)
	return slices.Concat(a.types(), a.pods(pods), a.probePorts(pods), a.budgets(pods), a.hashes())
}

func (a App) ofKind(group, kind string) []manifest.Object {
	return lists.Filter(a.Objects, func(object manifest.Object) bool {
		id := object.ID()
		return id.Group == group && id.Kind == kind
	})
}

// line finds where the user wrote a field. It gives the list items their names, under which their lines are recorded.
func (a App) line(object manifest.Object, field manifest.Field) diag.Origin {
	named := slices.Clone(field)
	for i, step := range field {
		if step.IsItem() {
			named[i].Name = manifest.ItemName(field[:i+1].In(object))
		}
	}
	return a.Cause(object.ID(), named)
}
