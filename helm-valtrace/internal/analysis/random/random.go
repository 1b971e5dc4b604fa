// Package random finds the fields of the manifests that change by themselves, because a template draws a random
// value or reads the clock. It compares pinned renders under two seeds, and then plays an upgrade in which lookup finds
// the objects of the first render, to see which of those fields Helm would keep.
package random

import (
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// Keeper is the means by which a chart keeps a made-up value. Each works only where Helm itself upgrades a release.
type Keeper string

// The keepers. Their text is part of the JSON contract.
const (
	// ByLookup reads the old value from the cluster.
	ByLookup Keeper = "lookup"
	// ByInstall renders the object only when the release is installed.
	ByInstall Keeper = "install"
)

// Field is a field that gets another value in each render.
type Field struct {
	Object string `json:"object"`
	Field  string `json:"field"`
	// KeptBy is "" for a field that changes at every helm upgrade too.
	KeptBy Keeper `json:"keptBy,omitempty"`
	// Key is the empty key whose value would take the place of the made-up one, or nil.
	Key values.Path `json:"-"`
	// Origin is the place of the key or, without one, the template.
	Origin diag.Origin `json:"-"`

	file     string
	document int
	path     manifest.Field
}

// Changes reports whether the field changes each time that the release is deployed.
// templated says that the tool runs helm template, as Argo CD does, so that the chart sees no cluster.
func (f Field) Changes(templated bool) bool { return templated || f.KeptBy == "" }

// Search looks for such fields in one release. It contacts no cluster.
type Search struct {
	Trace   *provenance.Trace
	Options engine.RenderOptions
	// Reads is optional. With it, a key is found even if the templates name it and values.yaml does not.
	Reads *references.Index
	// Keys are optional too, and limit the keys that are tried.
	Keys []values.Path

	// Prober is for a caller that has rendered already, perhaps with other values than those of Trace.
	Prober *engine.Prober
}

// Find returns the fields in the order of their templates. Its error is that of a chart which does not render.
func (s Search) Find() ([]Field, error) {
	if s.Prober == nil {
		s.Prober = s.Trace.Prober(s.Options)
	}
	first, err := s.Prober.Own()
	if err != nil || !first.Random {
		return nil, err
	}
	second, err := s.Prober.Reseeded()
	if err != nil {
		return nil, err
	}
	var fields []Field
	objects := map[string][]manifest.Object{}
	for _, file := range slices.Sorted(maps.Keys(second.Files)) {
		if !engine.IsNotes(file) && first.Files[file] != second.Files[file] {
			objects[file] = manifest.ObjectsIn(first.Files[file])
			fields = append(fields, s.differences(file, objects[file], manifest.ObjectsIn(second.Files[file]))...)
		}
	}
	if len(fields) > 0 {
		s.findKeepers(fields, objects)
		s.findKeys(fields)
	}
	return fields, nil
}

// differences pairs the objects of a template by position, because their names may be random too.
func (s Search) differences(file string, first, second []manifest.Object) []Field {
	var fields []Field
	for i := range min(len(first), len(second)) {
		if strings.HasPrefix(hooksOf(first[i]), "test") {
			continue
		}
		for _, change := range manifest.DiffRenamed(first[i], second[i]) {
			if change.FromField != nil {
				fields = append(fields, Field{
					Object: first[i].ID().String(), Field: change.FromField.String(), Origin: s.Trace.Template(file).Origin(),
					file: file, document: i, path: change.FromField,
				})
			}
		}
	}
	return fields
}

func hooksOf(object manifest.Object) string {
	return object.Text("metadata", "annotations", "helm.sh/hook")
}
