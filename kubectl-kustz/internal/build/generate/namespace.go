package generate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// namespace makes the Namespace the same for every app, so that all the apps in it can have it.
func (g *generator) namespace() {
	asked, name := g.spec.CreateNamespace, g.spec.Namespace.Value
	switch {
	case !asked.Value:
		return
	case name == "":
		g.findings.Add(asked.Warnf("namespace", "the app names no namespace, so none is created").
			Fix("add namespace here, or build an environment that has it"))
		return
	case g.inResources("Namespace", name):
		g.findings.Add(asked.Errorf("namespace", "the Namespace %s is among the resources too", name).
			Fix("remove one of the two"))
	}
	// The API server sets this label anyway. With it, the labels are there whether or not the app has any to remove.
	labels := map[string]string{corev1.LabelMetadataName: name}
	meta := metav1.ObjectMeta{Name: name, Labels: labels, Annotations: keepMarks(nil)}
	g.originsOf("Namespace", name).set(asked.Origin)
	g.emit("Namespace", &corev1.Namespace{ObjectMeta: meta})
	delete(g.objects["Namespace"][0], "spec")
	operations := slices.Concat(undoing("labels", meta.Labels, g.Labels),
		undoing("annotations", meta.Annotations, g.Annotations))
	if len(operations) > 0 {
		id := manifest.ID{Kind: "Namespace", Name: name}
		g.Transformers = append(g.Transformers, patchTransformer("namespace", id, operations))
	}
}

// undoing lists the operations of a JSON patch that take the app's common labels or annotations off an object.
func undoing(section string, own, common map[string]string) (operations []map[string]string) {
	for _, key := range lists.Keys(common) {
		pointer := "/metadata/" + section + "/" + strings.ReplaceAll(key, "/", "~1")
		operation := map[string]string{"op": "remove", "path": pointer}
		if value, isOwn := own[key]; isOwn {
			operation["op"], operation["value"] = "replace", value
		}
		operations = append(operations, operation)
	}
	return operations
}
