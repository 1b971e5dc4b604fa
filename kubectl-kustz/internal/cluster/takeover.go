package cluster

import (
	"context"
	"encoding/json"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/csaupgrade"

	"kustz-valtrace/shared/manifest"
)

// The managers of kubectl apply, without and with --server-side.
const (
	clientSideManager = "kubectl-client-side-apply"
	serverSideManager = "kubectl"
)

func isKubectlApply(manager string) bool {
	return manager == clientSideManager || manager == serverSideManager
}

// predecessorOf names the kubectl apply whose place we take. Once an object is ours, kubectl is a manager like any other.
func predecessorOf(live manifest.Object) string {
	predecessor := ""
	for _, entry := range live.Items("metadata", "managedFields") {
		switch manager := entry.Text("manager"); {
		case manager == fieldManager:
			return ""
		case manager == clientSideManager && predecessor == "", manager == serverSideManager && entry.Text("operation") == "Apply":
			predecessor = manager
		}
	}
	return predecessor
}

// predictTakeover dry-runs the object as kubectl would apply it. A takeover is two writes, and a dry run
// cannot build on another, but both ways remove the fields that were applied before and are not now.
func predictTakeover(ctx context.Context, resource dynamic.ResourceInterface, s *Step, predecessor string) (manifest.Object, error) {
	if predecessor == serverSideManager {
		options := applyOptions(true, true)
		options.FieldManager = predecessor
		return apply(ctx, resource, s.Desired, options)
	}
	// Both came from JSON.
	desired, _ := json.Marshal(s.Desired)
	live, _ := json.Marshal(s.Live)
	applied := []byte(s.Live.Text("metadata", "annotations", corev1.LastAppliedConfigAnnotation))
	patchType := types.MergePatchType
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(applied, desired, live)
	if typed, unknown := scheme.Scheme.New(wrapped(s.Desired).GroupVersionKind()); unknown == nil {
		patchType = types.StrategicMergePatchType
		patch, err = strategicpatch.CreateThreeWayMergePatch(applied, desired, live, strategicpatch.PatchMetaFromStruct{T: reflect.TypeOf(typed).Elem()}, true)
	}
	if err != nil {
		// Some lists defeat a three-way merge. This shows all but the removals.
		return apply(ctx, resource, s.Desired, applyOptions(true, true))
	}
	return plain(resource.Patch(ctx, s.ID.Name, patchType, patch, metav1.PatchOptions{DryRun: dryRunOption(true), FieldValidation: metav1.FieldValidationStrict}))
}

// takeOver makes kubectl's fields ours, so that the next apply can remove them as well as change them.
func takeOver(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	attempt := func() error {
		live, err := resource.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		// The library knows only client-side managers, so the other one poses as one.
		entries := live.GetManagedFields()
		for i, entry := range entries {
			if entry.Manager == serverSideManager {
				entries[i].Operation = metav1.ManagedFieldsOperationUpdate
			}
		}
		live.SetManagedFields(entries)
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(clientSideManager, serverSideManager), fieldManager)
		if err == nil && patch != nil {
			_, err = resource.Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{})
		}
		return err
	}
	// A controller may write the object in between.
	err := attempt()
	for tries := 0; tries < 5 && apierrors.IsConflict(err); tries++ {
		err = attempt()
	}
	return err
}
