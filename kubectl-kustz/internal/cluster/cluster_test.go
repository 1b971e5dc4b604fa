package cluster

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/shared/kube/manifest"
)

func object(t *testing.T, yaml string) manifest.Object {
	t.Helper()
	objects, err := manifest.Parse([]byte("{" + yaml + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func refusal(code int32, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}}
}

func TestPrerequisite(t *testing.T) {
	const (
		definition = "kind: CustomResourceDefinition, metadata: {name: d}, " +
			"spec: {group: example.com, names: {kind: Gadget}}"
		gadget  = "apiVersion: example.com/v1, kind: Gadget"
		account = "kind: ServiceAccount, metadata: {name: a}"
	)
	forbidden := refusal(403, "admission says no")
	for _, test := range []struct {
		first, second string
		refusal       error
		want          bool
	}{
		{definition, gadget, refusal(500, "field not declared in schema"), true},
		{definition, gadget, refusal(422, "unsupported value"), true},
		{definition, gadget, refusal(404, ""), true},
		{definition, gadget, refusal(403, "User cannot patch"), false},
		{definition, "apiVersion: example.org/v1, kind: Gadget", refusal(422, ""), false},
		{account, "kind: Pod, spec: {serviceAccountName: a}", forbidden, true},
		{account, "kind: Pod, spec: {serviceAccountName: a}", refusal(422, ""), false},
		{account, "kind: Pod, spec: {serviceAccountName: b}", forbidden, false},
		{"kind: PriorityClass, metadata: {name: a}", "kind: Pod, spec: {priorityClassName: a}", forbidden, true},
		{"kind: RuntimeClass, metadata: {name: a}", "kind: Pod, spec: {runtimeClassName: a}", forbidden, true},
		{"kind: LimitRange", "kind: PersistentVolumeClaim", forbidden, true},
		{"kind: ResourceQuota, metadata: {namespace: other}", "kind: Service", forbidden, false},
		{"kind: Role, metadata: {name: a}", "kind: RoleBinding, roleRef: {kind: Role, name: a}", refusal(404, ""),
			true},
	} {
		first, second := &Step{Desired: object(t, test.first)}, &Step{Desired: object(t, test.second)}
		first.ID = first.Desired.ID()
		p := &Plan{Steps: []*Step{first, second}}
		if got := p.prerequisite(second, test.refusal) != nil; got != test.want {
			t.Errorf("%s after %s, refused with %v: got %t", test.second, test.first, test.refusal, got)
		}
		first.Live, first.Result = first.Desired, first.Desired
		if p.prerequisite(second, test.refusal) != nil {
			t.Errorf("%s does not change, and so cures nothing", test.first)
		}
	}
}

func TestImmutableHintNamesTheLoss(t *testing.T) {
	const set = "apiVersion: apps/v1, kind: StatefulSet, spec: {template: {spec: {}}, volumeClaimTemplates: [{}]"
	for yaml, want := range map[string]string{
		"kind: PersistentVolumeClaim": "would destroy the data on its volume",
		"kind: PersistentVolume":      "would destroy the data on its volume",
		"apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition": "would destroy every object " +
			"of its kind",
		set + ", persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}": "would destroy the data on its claims",
		set + "}":       "stops its pods",
		"kind: Secret":  "destroys any data in it",
		"kind: Service": "gives up its addresses",
		"apiVersion: example.com/v1, kind: Database": "may then destroy the data",
	} {
		if got := immutableHint(object(t, yaml)); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in %q", yaml, want, got)
		}
	}
}

func TestListedBy(t *testing.T) {
	const lists = `objects: '[{"apiVersion": "v1", "kind": "Secret", "namespace": "a", "name": "x"}]'`
	for yaml, want := range map[string]string{
		"metadata: {namespace: a}, data: {owner: web, version: '1', " + lists +
			"}": "the inventory of web lists it too",
		"metadata: {namespace: b}, data: {owner: web, version: '1', " + lists +
			"}": "the inventory of web in b lists it too",
		"metadata: {namespace: a}, data: {owner: web, version: '1', objects: '[]'}": "",
		"metadata: {namespace: a}, data: {owner: web, version: '99'}": "the inventory of web " +
			"may list it, and cannot be read",
		"metadata: {namespace: b}, data: {owner: web, version: '99'}": "",
	} {
		if got := listedBy([]manifest.Object{object(t, yaml)},
			manifest.ID{Kind: "Secret", Namespace: "a", Name: "x"}); got != want {
			t.Errorf("%s: want %q, got %q", yaml, want, got)
		}
	}
}

func TestAdoptKeepsWhatAnotherApplyAdded(t *testing.T) {
	pruned, added := entry{"v1", "Secret", "a", "pruned"}, entry{"v1", "Secret", "a", "added"}
	theirs := &Plan{adopted: inventory{pruned, added}}
	p := &Plan{recorded: inventory{pruned}}
	p.adopt(theirs.inventoryObject())
	if got := p.entries(); len(got) != 1 || got[0] != added {
		t.Errorf("got %v", got)
	}
}
