package cluster

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/csaupgrade"

	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// The managers of kubectl apply, without and with --server-side, and of kubectl create.
const (
	clientSideManager = "kubectl-client-side-apply"
	serverSideManager = "kubectl"
	createManager     = "kubectl-create"
)

const controllerManager = "kube-controller-manager"

// rollingUpdate is a default that the server adds, that nobody manages, and that it forbids under another strategy.
const rollingUpdate = `{"f:rollingUpdate":{".":{},"f:maxSurge":{},"f:maxUnavailable":{},"f:partition":{}}}`

// takeover is the fields that become ours before an object is written, so that the write can remove them.
type takeover struct {
	managers []string
	// undone says that kubectl is among them for a rollout undo.
	undone bool
	// strategy names the field of the spec whose rollingUpdate has to go, or is "".
	strategy string
}

func (t takeover) needed() bool { return len(t.managers) > 0 || t.strategy != "" }

func (t takeover) reason() string {
	if len(t.managers) == 0 {
		return ""
	}
	if t.undone {
		return "taken back from kubectl rollout undo"
	}
	if slices.Contains(t.managers, clientSideManager) || slices.Contains(t.managers, serverSideManager) {
		return "taken over from kubectl apply"
	}
	return "taken over from " + strings.Join(t.managers, ", ")
}

// managersOf lists those who have written the object itself, and not its status or its scale.
func managersOf(live manifest.Object) (managers []string) {
	for _, entry := range wrapped(live).GetManagedFields() {
		if entry.Subresource == "" {
			managers = lists.AppendNew(managers, entry.Manager)
		}
	}
	return managers
}

// appliedByKubectl lists the managers whose place we take unasked.
// Once an object is ours, kubectl is a manager like any other.
func appliedByKubectl(live manifest.Object) []string {
	// kubectl rollout undo writes under the server-side name too, and applies nothing.
	applied := slices.ContainsFunc(wrapped(live).GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == clientSideManager ||
			entry.Manager == serverSideManager && entry.Operation == metav1.ManagedFieldsOperationApply
	})
	if !applied || slices.Contains(managersOf(live), fieldManager) {
		return nil
	}
	return []string{clientSideManager, serverSideManager, createManager}
}

// CoManagers lists who would go on managing the fields of these objects beside us.
func CoManagers(objects ...manifest.Object) (managers []string) {
	for _, live := range objects {
		replaced := appliedByKubectl(live)
		managers = append(managers, slices.DeleteFunc(managersOf(live), func(manager string) bool {
			return manager == fieldManager || manager == controllerManager || slices.Contains(replaced, manager)
		})...)
	}
	return lists.Unique(managers)
}

func takeoverOf(s *Step, asked []string) takeover {
	wanted, undone := slices.Concat(asked, appliedByKubectl(s.Live)), isUndone(s.Live)
	if undone {
		wanted = append(wanted, serverSideManager)
	}
	return takeover{
		managers: slices.DeleteFunc(managersOf(s.Live), func(manager string) bool {
			return manager == fieldManager || !slices.Contains(wanted, manager)
		}),
		undone:   undone,
		strategy: s.abandonedStrategy(),
	}
}

// isUndone reports whether kubectl rollout undo has put an earlier template into a workload of ours. It is the one
// command that updates a template under kubectl's bare name, and all that it sets was once applied.
func isUndone(live manifest.Object) (undone bool) {
	for _, entry := range live.Items("metadata", "managedFields") {
		if entry.Text("manager") != serverSideManager || entry.Text("subresource") != "" {
			continue
		}
		if entry.Text("operation") != string(metav1.ManagedFieldsOperationUpdate) {
			return false // someone has applied it with kubectl too
		}
		undone = entry.Map("fieldsV1", "f:spec", "f:template") != nil
	}
	return undone && slices.Contains(managersOf(live), fieldManager)
}

// abandonedStrategy names the field in which a workload gives up rolling updates, or is "".
func (s *Step) abandonedStrategy() string {
	field := map[string]string{"Deployment": "strategy", "StatefulSet": "updateStrategy"}[s.ID.Kind]
	wanted := s.Desired.Text("spec", field, "type")
	if (wanted == "Recreate" || wanted == "OnDelete") && s.Live.Map("spec", field, "rollingUpdate") != nil {
		return field
	}
	return ""
}

// entries returns an object's managedFields, and marks those that become ours.
func (t takeover) entries(live manifest.Object) (entries []metav1.ManagedFieldsEntry, taken []bool) {
	entries = wrapped(live).GetManagedFields()
	for _, entry := range entries {
		taken = append(taken, entry.Subresource == "" && slices.Contains(t.managers, entry.Manager))
	}
	if t.strategy != "" {
		entry := metav1.ManagedFieldsEntry{
			APIVersion: live.Text("apiVersion"),
			FieldsType: "FieldsV1",
			FieldsV1:   metav1.NewFieldsV1(`{"f:spec":{"f:` + t.strategy + `":` + rollingUpdate + `}}`),
		}
		entries = append(entries, entry)
		taken = append(taken, true)
	}
	return entries, taken
}

// merge returns the object as the takeover and the write will leave it, before the server's defaults.
func (t takeover) merge(s *Step) (result any, held []string) {
	entries, taken := t.entries(s.Live)
	isOurs := func(i int) bool { return taken[i] || entries[i].Manager == fieldManager }
	var m merger
	result = m.merge("", map[string]any(s.Live), map[string]any(s.Desired), newOwners(entries, isOurs))
	slices.Sort(m.held)
	return result, m.held
}

// predict dry-runs the outcome as one patch. A takeover is two writes, and a dry run cannot build on another.
func (t takeover) predict(ctx context.Context, resource dynamic.ResourceInterface, s *Step) (manifest.Object, error) {
	merged, _ := t.merge(s)
	// Both came from JSON.
	wanted, _ := json.Marshal(merged)
	live, _ := json.Marshal(s.Live)
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(live, wanted, live)
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{DryRun: dryRunOption(true), FieldValidation: metav1.FieldValidationStrict}
	return client.Retried(ctx, func() (manifest.Object, error) {
		return client.Plain(resource.Patch(ctx, s.ID.Name, types.MergePatchType, patch, options))
	})
}

// perform changes only who manages the fields.
func (t takeover) perform(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	attempt := func() error {
		live, err := resource.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		// The library knows only client-side managers with one entry, so each entry is renamed to look like one.
		entries, taken := t.entries(live.Object)
		renamed := sets.New[string]()
		for i := range entries {
			if taken[i] {
				entries[i].Manager = fieldManager + strconv.Itoa(i)
				entries[i].Operation = metav1.ManagedFieldsOperationUpdate
				renamed.Insert(entries[i].Manager)
			}
		}
		live.SetManagedFields(entries)
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, renamed, fieldManager)
		if err == nil && patch != nil {
			_, err = resource.Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{})
		}
		return err
	}
	// A controller may write the object in between.
	return client.WithRetries(ctx, func() error { return client.RetryOnConflict(attempt) })
}

// otherManagers names the step's other managers as --take-over takes them.
func (s *Step) otherManagers() string {
	return strings.Join(slices.DeleteFunc(CoManagers(s.Live), func(manager string) bool {
		return slices.Contains(s.takeover.managers, manager)
	}), ",")
}

// warnOfHeldFields tells of a removal that will not happen, which no diff can show.
func (p *Plan) warnOfHeldFields(s *Step) {
	otherManagers := s.otherManagers()
	if otherManagers == "" {
		return
	}
	_, held := s.takeover.merge(s)
	for _, field := range held {
		const message = "%s: the app has dropped %s, which stays because another manager has set it too"
		p.client.warn(warning("shared-field", message, s.ID, field).
			Fix("to remove it, and all else that only they have set, add --take-over %s", otherManagers))
	}
}
