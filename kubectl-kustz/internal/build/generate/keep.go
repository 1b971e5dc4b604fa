package generate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kustz-valtrace/shared/kube/manifest"
)

const (
	fluxPrune   = "kustomize.toolkit.fluxcd.io/prune"
	syncOptions = "argocd.argoproj.io/sync-options"
)

// MarkKept gives a claim the marks that it would get in a build.
func MarkKept(object manifest.Object) {
	for name, value := range missingKeepMarks(object) {
		// It cannot fail on an object whose annotations are a map.
		_ = unstructured.SetNestedField(object, value, "metadata", "annotations", name)
	}
}

// missingKeepMarks returns the annotations that an object still needs, if it is a claim, so that neither Flux nor
// Argo CD deletes it with its data. What the object says on one of these points stands.
func missingKeepMarks(object manifest.Object) map[string]string {
	if id := object.ID(); id.Group != "" || id.Kind != volumeClaim {
		return nil
	}
	return keepMarks(object.Map("metadata", "annotations"))
}

func keepMarks(annotations manifest.Object) map[string]string {
	marks := map[string]string{}
	if annotations.Text(fluxPrune) == "" {
		marks[fluxPrune] = "disabled"
	}
	options := strings.FieldsFunc(annotations.Text(syncOptions), func(r rune) bool { return r == ',' })
	// Argo CD has one option for an object that leaves its app, and another for an app that is deleted whole.
	for _, name := range []string{"Prune=", "Delete="} {
		isSet := func(option string) bool { return strings.HasPrefix(strings.TrimSpace(option), name) }
		if !slices.ContainsFunc(options, isSet) {
			options = append(options, name+"false")
			marks[syncOptions] = strings.Join(options, ",")
		}
	}
	return marks
}

// KeepClaims marks the claims from resources, and those whose marks a patch or a common annotation has replaced.
func (c *Corrections) KeepClaims(built []manifest.Object) {
	for _, object := range built {
		if marks := missingKeepMarks(object); len(marks) > 0 {
			metadata := map[string]any{"name": object.ID().Name, "annotations": marks}
			c.patch("keep-claim", object.ID(), map[string]any{"kind": volumeClaim, "metadata": metadata})
		}
	}
}
