package plan

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/shared/kube/manifest"
)

const postRenderedNote = "The deployed manifests have been through a post-renderer, which plan does not run. " +
	"What that changed shows here as undone, so the objects do not count for --exit-code or as dangers."

// fluxLabel starts the labels that Flux's own post-renderer gives every object.
const fluxLabel = "helm.toolkit.fluxcd.io/"

func hasFluxLabels(object manifest.Object) bool {
	return object.Text("metadata", "labels", fluxLabel+"name") != ""
}

// isPostRendered goes by signs, because a release does not record it. Helm starts each document with the name of its
// template, and a program that parses the YAML drops that.
func isPostRendered(r *release.Release, deployed []manifest.Object) bool {
	return len(deployed) > 0 && !strings.Contains(r.Manifest, "# Source: ") || slices.ContainsFunc(deployed, hasFluxLabels)
}

// ownManifest returns the release's manifest without Flux's labels.
func ownManifest(r *release.Release, deployed []manifest.Object) string {
	if !slices.ContainsFunc(deployed, hasFluxLabels) {
		return r.Manifest
	}
	documents := make([]string, len(deployed))
	for i, object := range deployed {
		object = runtime.DeepCopyJSON(object)
		labels := object.Map("metadata", "labels")
		delete(labels, fluxLabel+"name")
		delete(labels, fluxLabel+"namespace")
		if len(labels) == 0 {
			delete(object.Map("metadata"), "labels")
		}
		text, _ := json.Marshal(object) // it was read from JSON
		documents[i] = string(text)
	}
	return strings.Join(documents, "\n---\n")
}
