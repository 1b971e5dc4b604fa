package live

import (
	"kustz-valtrace/shared/kube/manifest"
)

// Deployable returns the objects that Helm keeps up to date: no hooks, and the items of a List in its place.
func Deployable(objects []manifest.Object) []manifest.Object {
	var kept []manifest.Object
	for _, object := range objects {
		switch {
		case object.Text("metadata", "annotations", "helm.sh/hook") != "":
		case object.IsList():
			kept = append(kept, Deployable(object.Items("items"))...)
		case object.ID().Name != "":
			kept = append(kept, object)
		}
	}
	return kept
}
