package cluster

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

const (
	// revisionsAnnotation counts the changes of config. A count, unlike a hash, says nothing about a Secret's data.
	revisionsAnnotation = "kustz/revisions"
	revisionsVersion    = 1
	// everyKey stands for all the keys of a ConfigMap or a Secret.
	everyKey = "*"
	// maxRevisedKeys keeps the annotation far below the size that the server takes.
	maxRevisedKeys = 200
)

// revisions is the annotation, which reads "v1 NAME@N NAME@N". On a ConfigMap or a Secret it has the change at which
// each key was last set. On a pod template it has, for each KIND/NAME, the last change that its pods have read.
// Config that no apply has changed has none, and neither have its pods.
type revisions map[string]int

// revisionsField is where an object has the annotation, or nil for a kind that has none.
func revisionsField(id manifest.ID) []string {
	switch {
	case id.IsConfig():
		return []string{"metadata", "annotations", revisionsAnnotation}
	case id.Group == "apps" && slices.Contains(ServiceKinds(), id.Kind):
		return []string{"spec", "template", "metadata", "annotations", revisionsAnnotation}
	}
	return nil
}

// revisionsOf passes over what it cannot read, which at worst restarts the pods once.
func revisionsOf(object manifest.Object) revisions {
	found := revisions{}
	if field := revisionsField(object.ID()); field != nil {
		for word := range strings.FieldsSeq(object.Text(field...)) {
			name, number, _ := strings.Cut(word, "@")
			if n, err := strconv.Atoi(number); err == nil {
				found[name] = n
			}
		}
	}
	return found
}

// checkRevisionsVersion refuses to rewrite what a newer release has written.
func checkRevisionsVersion(live manifest.Object) error {
	word, _, _ := strings.Cut(live.Text(revisionsField(live.ID())...), " ")
	if version, _ := strconv.Atoi(strings.TrimPrefix(word, "v")); version > revisionsVersion {
		return diag.Errorf(diag.Origin{}, "a newer release wrote %s on %s: it has version %d, and this release reads %d",
			revisionsAnnotation, live.ID(), version, revisionsVersion).Under("version", "").Fix("upgrade kubectl kustz")
	}
	return nil
}

// writeTo replaces an object's annotation. Empty revisions take it away.
func (r revisions) writeTo(object manifest.Object) {
	field := revisionsField(object.ID())
	if len(r) == 0 {
		unstructured.RemoveNestedField(object, field...)
		return
	}
	words := []string{"v" + strconv.Itoa(revisionsVersion)}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		words = append(words, name+"@"+strconv.Itoa(r[name]))
	}
	_ = unstructured.SetNestedField(object, strings.Join(words, " "), field...) // the server refuses that shape
}

// latest is the last change of any of the keys, or 0.
func (r revisions) latest(keys ...string) (n int) {
	for key, revision := range r {
		if key == everyKey || slices.Contains(keys, everyKey) || slices.Contains(keys, key) {
			n = max(n, revision)
		}
	}
	return n
}
