package manifest

import (
	"cmp"
	"strings"

	"kustz-valtrace/shared/lists"
)

// ChangedKeys lists the keys whose values differ between two versions of a ConfigMap or a Secret, as they are stored.
func ChangedKeys(from, to Object) (keys []string) {
	for _, section := range []string{"data", "binaryData"} {
		before, after := from.Map(section), to.Map(section)
		for _, key := range lists.Keys(before, after) {
			if (before[key] == nil) != (after[key] == nil) || before.Text(key) != after.Text(key) {
				keys = append(keys, key)
			}
		}
	}
	return lists.Unique(keys)
}

// ReadAtStart returns the keys of each ConfigMap and Secret that a workload's pods read only when they start: as
// variables, through a subPath, or in an init container. The kubelet keeps other mounts up to date. "*" is every key.
func ReadAtStart(workload Object) map[ID][]string {
	r := reads{namespace: workload.ID().Namespace, keys: map[ID][]string{}}
	pod := workload.Map("spec", "template", "spec")
	for _, container := range pod.Items("containers") {
		r.addContainer(container, pod, false)
	}
	for _, container := range pod.Items("initContainers") {
		r.addContainer(container, pod, container.Text("restartPolicy") != "Always")
	}
	return r.keys
}

type reads struct {
	namespace string
	keys      map[ID][]string
}

func (r reads) add(kind string, reference Object, key string) {
	if name := cmp.Or(reference.Text("name"), reference.Text("secretName")); name != "" {
		id := ID{Kind: kind, Namespace: r.namespace, Name: name}
		r.keys[id] = append(r.keys[id], cmp.Or(key, "*"))
	}
}

func (r reads) addContainer(container, pod Object, runsOnce bool) {
	for field, kind := range map[string]string{"configMap": "ConfigMap", "secret": "Secret"} {
		for _, source := range container.Items("envFrom") {
			r.add(kind, source.Map(field+"Ref"), "")
		}
		for _, variable := range container.Items("env") {
			reference := variable.Map("valueFrom", field+"KeyRef")
			r.add(kind, reference, reference.Text("key"))
		}
		for _, mount := range container.Items("volumeMounts") {
			if !runsOnce && mount.Text("subPath") == "" && mount.Text("subPathExpr") == "" {
				continue
			}
			for _, source := range sourcesOf(mount, pod) {
				r.addFiles(kind, source.Map(field), mount.Text("subPath"))
			}
		}
	}
}

// sourcesOf returns a mount's volume, and the parts of one that is projected.
func sourcesOf(mount, pod Object) []Object {
	for _, volume := range pod.Items("volumes") {
		if volume.Text("name") == mount.Text("name") {
			return append(volume.Items("projected", "sources"), volume)
		}
	}
	return nil
}

// addFiles adds the keys that lie at or beneath a path in a volume. "" is the whole volume.
func (r reads) addFiles(kind string, source Object, path string) {
	items := source.Items("items")
	if len(items) == 0 {
		r.add(kind, source, path)
	}
	for _, item := range items {
		if path == "" || strings.HasPrefix(item.Text("path")+"/", path+"/") {
			r.add(kind, source, item.Text("key"))
		}
	}
}
