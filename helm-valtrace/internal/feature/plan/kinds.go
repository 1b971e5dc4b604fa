package plan

import (
	"slices"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
)

func objectsOf(rendered *engine.Pinned) []manifest.Object {
	files := slices.DeleteFunc(lists.Keys(rendered.Files), engine.IsNotes)
	return lists.FlatMap(files, func(file string) []manifest.Object { return manifest.ObjectsIn(rendered.Files[file]) })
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
