package ready

import (
	"strconv"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// IsObserved reports whether an object's status is about its latest spec.
func IsObserved(object manifest.Object) bool {
	return object.Int("status", "observedGeneration") >= object.Int("metadata", "generation")
}

// UpdatesInOrder reports whether a live object is a StatefulSet that replaces no pod while one is not ready.
func UpdatesInOrder(object manifest.Object) bool {
	id := object.ID()
	return id.Group == "apps" && id.Kind == "StatefulSet" && object.Text("spec", "podManagementPolicy") != "Parallel" &&
		object.Text("spec", "updateStrategy", "type") == "RollingUpdate"
}

// Blockers lists the pods that such a StatefulSet waits for, although it is going to replace them.
func Blockers(set manifest.Object, pods []manifest.Object) []manifest.Object {
	if !UpdatesInOrder(set) || !IsObserved(set) {
		return nil
	}
	first := set.Int("spec", "ordinals", "start") + set.Int("spec", "updateStrategy", "rollingUpdate", "partition")
	return lists.Filter(pods, func(pod manifest.Object) bool {
		ordinal, err := strconv.ParseInt(strings.TrimPrefix(pod.ID().Name, set.ID().Name+"-"), 10, 64)
		owners := pod.Items("metadata", "ownerReferences")
		isOwn := err == nil && len(owners) == 1 && owners[0].Text("uid") == set.Text("metadata", "uid")
		isOutdated := pod.Text("metadata", "labels", "controller-revision-hash") != set.Text("status", "updateRevision")
		return isOwn && isOutdated && ordinal >= first && !IsPodSettled(pod)
	})
}
