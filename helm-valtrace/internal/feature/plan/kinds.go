package plan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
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
func (p *Plan) definitions() []manifest.Object {
	files := p.Trace.Chart.Files
	for _, sub := range p.Trace.Subcharts {
		if sub.Enabled {
			files = slices.Concat(files, sub.Chart.Files)
		}
	}
	var definitions []manifest.Object
	for _, file := range files {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file.Name)))
		if strings.HasPrefix(file.Name, "crds/") && isManifest {
			parsed, _ := manifest.Parse(file.Data) // a broken file defines nothing
			definitions = append(definitions, parsed...)
		}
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
