package generate

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// kustomize moves every subject of this name into the kustomization's namespace, wherever it was.
const defaultAccount = "default"

func subjectsOf(object manifest.Object) []manifest.Object {
	if object.ID().Group != rbacv1.GroupName {
		return nil
	}
	return object.Items("subjects")
}

// MayMoveSubjects reports whether the app's namespace may have replaced that of a subject of one of its bindings.
func MayMoveSubjects(built []manifest.Object) bool {
	isDefault := func(subject manifest.Object) bool { return subject.Text("name") == defaultAccount }
	return slices.ContainsFunc(built, func(object manifest.Object) bool {
		return slices.ContainsFunc(subjectsOf(object), isDefault)
	})
}

// KeepSubjects puts each subject back into the namespace that it names. written holds the objects as they are built
// without the app's namespace. A subject in the namespace of one of them moves with it.
func (c *Corrections) KeepSubjects(written []manifest.Object, namespace string) {
	moves := lists.Set(written, func(object manifest.Object) string { return object.ID().Namespace })
	moves[""], moves[namespace] = true, true
	for _, object := range written {
		var operations []map[string]string
		for i, subject := range subjectsOf(object) {
			if own := subject.Text("namespace"); subject.Text("name") == defaultAccount && !moves[own] {
				path := fmt.Sprintf("/subjects/%d/namespace", i)
				operations = append(operations, map[string]string{"op": "replace", "path": path, "value": own})
			}
		}
		if id := object.ID(); operations != nil {
			id.Namespace = "" // all have the app's by now
			c.patch("keep-subjects", id, operations)
		}
	}
}
