package manifest

import (
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

// MergeKey returns the field by which Kubernetes tells the items of a list apart, such as containerPort.
// It is "" for a list that has none, and for a custom resource.
//
// It reads the tags of Kubernetes' Go types. The OpenAPI schemas say the same, but must be parsed first.
func MergeKey(object Object, list Field) string {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return ""
	}
	var parent strategicpatch.LookupPatchMeta
	if parent, err = strategicpatch.NewPatchMetaFromStruct(typed); err != nil {
		return ""
	}
	var meta strategicpatch.PatchMeta
	for i, step := range list {
		switch isList := i == len(list)-1 || list[i+1].IsItem(); {
		case step.IsItem():
			meta = strategicpatch.PatchMeta{}
		case isList:
			parent, meta, err = parent.LookupPatchMetadataForSlice(step.Name)
		default:
			parent, meta, err = parent.LookupPatchMetadataForStruct(step.Name)
		}
		if err != nil {
			return ""
		}
	}
	return meta.GetPatchMergeKey()
}
