package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// clean returns a copy that says the same with less: no bookkeeping, no defaults, and one spelling for each value.
// Two objects that the API server would store alike come out equal.
func clean(original manifest.Object) manifest.Object {
	object := cluster.Intent(original)
	if original.Text("metadata", "uid") != "" {
		dropAssigned(object, fmt.Sprint(original.Map("metadata")["managedFields"]))
	}
	usual := defaultsOf(object)
	if !scheme.Scheme.Recognizes(object.GroupVersionKind()) {
		usual = nil // a custom kind of the same name
	} else if usual != nil {
		object = manifest.NormalizeWhole(object) // 0.5 becomes 500m
		delete(object, "status")
	}
	values.Visit("", section(object), func(parent string, value any) { dropDefaults(parent, value, usual) })
	return object
}

// dropAssigned takes out what the cluster gave a live object. managed is the text of its managedFields.
func dropAssigned(object manifest.Object, managed string) {
	metadata := object.Map("metadata")
	spec := object.Map("spec")
	delete(metadata, "ownerReferences")
	isCustom := func(name string) bool { return !strings.Contains(name, "kubernetes.io/") }
	if !slices.ContainsFunc(metadata.Texts("finalizers"), isCustom) {
		delete(metadata, "finalizers")
	}
	if strings.Contains(managed, "manager:helm") {
		maps.DeleteFunc(metadata.Map("annotations"), func(key string, _ any) bool {
			return strings.HasPrefix(key, "meta.helm.sh/")
		})
	}
	if strings.Contains(managed, "manager:kubectl-rollout") {
		delete(spec.Map("template", "metadata", "annotations"), "kubectl.kubernetes.io/restartedAt")
	}
	switch object.Text("kind") {
	case "DaemonSet":
		delete(metadata.Map("annotations"), appsv1.DeprecatedTemplateGeneration)
	case "Job":
		dropJobIdentity(object)
	case "Service":
		dropAddresses(spec, managed)
	}
}

// dropJobIdentity takes out the selector and the labels that the server makes of a Job's name and UID.
func dropJobIdentity(job manifest.Object) {
	if job.Map("spec")["manualSelector"] == true {
		return
	}
	delete(job.Map("spec"), "selector")
	for _, metadata := range []manifest.Object{job.Map("metadata"), job.Map("spec", "template", "metadata")} {
		for _, label := range []string{"controller-uid", "job-name", batchv1.ControllerUidLabel, batchv1.JobNameLabel} {
			delete(metadata.Map("labels"), label)
		}
	}
}

func dropAddresses(spec manifest.Object, managed string) {
	if spec["clusterIP"] != corev1.ClusterIPNone && !strings.Contains(managed, "f:clusterIP:") {
		delete(spec, "clusterIP")
	}
	for _, name := range []string{"clusterIPs", "ipFamilies", "healthCheckNodePort"} {
		if !strings.Contains(managed, "f:"+name) {
			delete(spec, name)
		}
	}
	// kubectl get hides managedFields, and a node port is too much to lose on a guess.
	if strings.Contains(managed, "f:ports") && !strings.Contains(managed, "f:nodePort") {
		for _, port := range spec.Items("ports") {
			delete(port, "nodePort")
		}
	}
}
