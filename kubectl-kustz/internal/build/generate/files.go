package generate

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"kustz-valtrace/shared/kube/manifest"
)

// File is the objects of one kind, under the name of their file.
type File struct {
	Name    string
	Objects []manifest.Object
}

// files lists every kind that can be generated, in the order of the kustomization. Rendered folders hold that order.
func (g *generator) files() []File {
	var files []File
	for _, file := range []struct{ kind, apiVersion, name string }{
		{"Deployment", "apps/v1", "deployment.yml"},
		{"Service", "v1", "service.yml"},
		{"Ingress", "networking.k8s.io/v1", "ingress.yml"},
		{"HTTPRoute", "gateway.networking.k8s.io/v1", "httproute.yml"},
		{"HorizontalPodAutoscaler", "autoscaling/v2", "hpa.yml"},
		{"PodDisruptionBudget", "policy/v1", "pdb.yml"},
		{"CronJob", "batch/v1", "cronjob.yml"},
		{"PersistentVolumeClaim", "v1", "pvc.yml"},
		{"StatefulSet", "apps/v1", "statefulset.yml"},
		{"DaemonSet", "apps/v1", "daemonset.yml"},
		{"Job", "batch/v1", "job.yml"},
		{"ServiceAccount", "v1", "serviceaccount.yml"},
		{"Role", "rbac.authorization.k8s.io/v1", "role.yml"},
		{"RoleBinding", "rbac.authorization.k8s.io/v1", "rolebinding.yml"},
		{"NetworkPolicy", "networking.k8s.io/v1", "networkpolicy.yml"},
		{"ServiceMonitor", "monitoring.coreos.com/v1", "servicemonitor.yml"},
		{"Namespace", "v1", "namespace.yml"},
	} {
		objects := g.objects[file.kind]
		for _, object := range objects {
			object["apiVersion"] = file.apiVersion
		}
		if len(objects) > 0 {
			files = append(files, File{Name: file.name, Objects: objects})
		}
	}
	return files
}

// emit adds an object to the file of its kind, without the empty fields that Go's types cannot leave out.
func (g *generator) emit(kind string, typed metav1.Object) {
	// Through JSON, because the unstructured converter's first use allocates more than all of kustomize.
	var object map[string]any
	text, err := json.Marshal(typed)
	if err = cmp.Or(err, json.Unmarshal(text, &object)); err != nil {
		g.findings.Add(err)
		return
	}
	object["kind"] = kind
	delete(object, "status")
	dropEmpty(object)
	g.objects[kind] = append(g.objects[kind], object)
}

// saysNothingIfEmpty names its fields, because elsewhere {} has a meaning, as in emptyDir and selectors.
func saysNothingIfEmpty(field string) bool {
	return slices.Contains([]string{"resources", "strategy", "updateStrategy", "metadata", "status"}, field)
}

func dropEmpty(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropEmpty(item)
		}
	case map[string]any:
		for name, field := range value {
			below, isMap := field.(map[string]any)
			switch {
			case field == nil, name == "divisor" && value["resource"] != nil,
				isMap && len(below) == 0 && saysNothingIfEmpty(name):
				delete(value, name)
			case name != "labels" && name != "annotations":
				dropEmpty(field)
			}
		}
	}
}
