package check

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// podTemplate is the pod of a built-in workload.
type podTemplate struct {
	workload manifest.Object
	field    manifest.Field
	template manifest.Object
}

type container struct {
	manifest.Object
	field manifest.Field
}

func podTemplates(objects []manifest.Object) []podTemplate {
	var pods []podTemplate
	for _, object := range objects {
		var path []string
		switch id := object.ID(); id.Group + "/" + id.Kind {
		case "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "apps/ReplicaSet", "batch/Job":
			path = []string{"spec", "template"}
		case "batch/CronJob":
			path = []string{"spec", "jobTemplate", "spec", "template"}
		default:
			continue
		}
		pods = append(pods, podTemplate{object, manifest.Field{}.Key(path...), object.Map(path...)})
	}
	return pods
}

func (p podTemplate) containers() []container {
	var all []container
	for _, list := range []string{"containers", "initContainers"} {
		for i, item := range p.template.Items("spec", list) {
			all = append(all, container{item, p.field.Key("spec", list).Item(i)})
		}
	}
	return all
}

// selectedBy takes a selector with matchLabels and matchExpressions. One that cannot be read selects nothing.
func (p podTemplate) selectedBy(selector manifest.Object) bool {
	var typed metav1.LabelSelector
	if selector == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(selector, &typed) != nil {
		return false
	}
	parsed, err := metav1.LabelSelectorAsSelector(&typed)
	return err == nil && parsed.Matches(labelsOf(p.template.Map("metadata", "labels")))
}

func labelsOf(texts manifest.Object) labels.Set {
	set := labels.Set{}
	for key := range texts {
		set[key] = texts.Text(key)
	}
	return set
}

// pods finds what a patch can leave of a pod that the API server refuses.
func (a App) pods(pods []podTemplate) diag.List {
	return lists.FlatMap(pods, func(pod podTemplate) []*diag.Finding {
		return slices.Concat(a.images(pod), a.mounts(pod), a.selector(pod))
	})
}

func (a App) images(pod podTemplate) diag.List {
	var findings diag.List
	var complete []string
	for _, c := range pod.containers() {
		if c.Object["image"] != nil && c.Object["image"] != "" {
			complete = append(complete, c.Text("name"))
			continue
		}
		findings.Add(diag.Errorf(a.line(pod.workload, c.field), "%s: the container %s has no image",
			pod.workload.ID(), c.Text("name")).Under("no-image", "").Fix("give it an image"))
	}
	for _, finding := range findings {
		if complete != nil {
			finding.Fix("a patch finds a container by its name, so use %s; or give the new container an image",
				strings.Join(complete, " or "))
		}
	}
	return findings
}

func (a App) mounts(pod podTemplate) diag.List {
	volumes := lists.Map(pod.template.Items("spec", "volumes"), func(v manifest.Object) string { return v.Text("name") })
	for _, claim := range pod.workload.Items("spec", "volumeClaimTemplates") {
		volumes = append(volumes, claim.Text("metadata", "name"))
	}
	var findings diag.List
	for _, c := range pod.containers() {
		for i, mount := range c.Items("volumeMounts") {
			name := mount.Text("name")
			if slices.Contains(volumes, name) {
				continue
			}
			findings.Add(diag.Errorf(a.line(pod.workload, c.field.Key("volumeMounts").Item(i)),
				"%s: the container %s mounts the volume %s, which the pod does not have",
				pod.workload.ID(), c.Text("name"), name).
				Under("no-volume", "").Fix("add it to the pod's volumes").Suggest(name, volumes))
		}
	}
	return findings
}

func (a App) selector(pod podTemplate) diag.List {
	var findings diag.List
	has := labelsOf(pod.template.Map("metadata", "labels"))
	for key, value := range labelsOf(pod.workload.Map("spec", "selector", "matchLabels")) {
		if !has.Has(key) || has[key] != value {
			findings.Add(diag.Errorf(a.line(pod.workload, pod.field.Key("metadata", "labels", key)),
				"%s: its selector wants the label %s=%s, which its pods do not have", pod.workload.ID(), key, value).
				Under("selector", "").Fix("give the selector and the pods the same label"))
		}
	}
	return findings
}
