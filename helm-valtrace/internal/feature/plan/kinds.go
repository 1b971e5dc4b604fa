package plan

import (
	"maps"
	"slices"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/risk"
)

func objectsOf(rendered *engine.Pinned) []manifest.Object {
	var objects []manifest.Object
	for _, file := range slices.Sorted(maps.Keys(rendered.Files)) {
		if !engine.IsNotes(file) {
			parsed, _ := manifest.Parse([]byte(rendered.Files[file])) // the review reports what is not YAML
			objects = append(objects, parsed...)
		}
	}
	return objects
}

// definitions returns what is in the crds folders. Helm installs that before it renders, and never upgrades it.
func (p *Plan) definitions() (definitions []manifest.Object) {
	for _, document := range postrender.CRDs(p.Trace.Chart.Chart, p.Trace.Computed.Mounts) {
		definitions = append(definitions, manifest.ObjectsIn(document.Text)...) // a broken one defines nothing
	}
	return definitions
}

// unknownKinds reports each custom resource that has no definition in the cluster. The risks cover built-in kinds.
func unknownKinds(cluster *live.Cluster, objects []manifest.Object) diag.List {
	var found diag.List
	for _, object := range objects {
		if !cluster.Serves(object) && !scheme.Scheme.Recognizes(object.GroupVersionKind()) {
			const message = "%s needs %s, in which this cluster has no such kind"
			found.Add(diag.Errorf(diag.Origin{}, message, object.ID(), object.Text("apiVersion")).
				Under(risk.APINotServed, "").Fix("install its definition first; helm upgrade does not apply a crds folder"))
		}
	}
	return found
}
