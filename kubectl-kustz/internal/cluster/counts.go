package cluster

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

const (
	// countsAnnotation counts the changes of config. A count, unlike a hash, says nothing about a Secret's data.
	// Despite its name, it has nothing to do with the revisions of an app's history.
	countsAnnotation = "kustz/revisions"
	countsVersion    = 1
	// everyKey stands for all the keys of a ConfigMap or a Secret.
	everyKey = "*"
	// maxCountedKeys keeps the annotation far below the size that the server takes.
	maxCountedKeys = 200
)

// changeCounts is the annotation, which reads "v1 NAME@N NAME@N". On a ConfigMap or a Secret it has the change at
// which each key was last set. On a pod template it has, for each KIND/NAME, the last change that its pods have read.
// Config that no apply has changed has none, and neither have its pods.
type changeCounts map[string]int

// countsField is where an object has the annotation, or nil for a kind that has none.
func countsField(id manifest.ID) []string {
	switch {
	case id.IsConfig():
		return []string{"metadata", "annotations", countsAnnotation}
	case id.Group == "apps" && slices.Contains(ServiceKinds(), id.Kind):
		return []string{"spec", "template", "metadata", "annotations", countsAnnotation}
	}
	return nil
}

// countsOf passes over what it cannot read, which at worst restarts the pods once.
func countsOf(object manifest.Object) changeCounts {
	found := changeCounts{}
	if field := countsField(object.ID()); field != nil {
		for word := range strings.FieldsSeq(object.Text(field...)) {
			name, number, _ := strings.Cut(word, "@")
			if n, err := strconv.Atoi(number); err == nil {
				found[name] = n
			}
		}
	}
	return found
}

// checkCountsVersion refuses to rewrite what a newer release has written.
func checkCountsVersion(live manifest.Object) error {
	word, _, _ := strings.Cut(live.Text(countsField(live.ID())...), " ")
	if version, _ := strconv.Atoi(strings.TrimPrefix(word, "v")); version > countsVersion {
		return history.NewerRelease(countsAnnotation+" on "+live.ID().String(), version, countsVersion)
	}
	return nil
}

// writeTo replaces an object's annotation. Empty counts take it away.
func (r changeCounts) writeTo(object manifest.Object) {
	field := countsField(object.ID())
	if len(r) == 0 {
		unstructured.RemoveNestedField(object, field...)
		return
	}
	words := lists.Map(lists.Keys(r), func(name string) string { return name + "@" + strconv.Itoa(r[name]) })
	text := "v" + strconv.Itoa(countsVersion) + " " + strings.Join(words, " ")
	_ = unstructured.SetNestedField(object, text, field...) // the server refuses that shape
}

// latest is the last change of any of the keys, or 0.
func (r changeCounts) latest(keys ...string) (n int) {
	for key, count := range r {
		if key == everyKey || slices.Contains(keys, everyKey) || slices.Contains(keys, key) {
			n = max(n, count)
		}
	}
	return n
}
