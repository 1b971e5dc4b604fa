package live

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/secret"
)

const (
	deployment = "apiVersion: apps/v1, kind: Deployment"
	gadget     = "apiVersion: example.com/v1, kind: Gadget"
)

// object has the replicas of a manifest or, with a manager, those that the manager has set.
func object(t *testing.T, kind string, replicas int, manager string) manifest.Object {
	t.Helper()
	managed := ""
	if manager != "" {
		managed = ", managedFields: [{manager: " + manager + `, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:replicas": {}}}}]`
	}
	objects, err := manifest.Parse(fmt.Appendf(nil, "{%s, metadata: {name: web%s}, spec: {replicas: %d}}", kind, managed, replicas))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

// The release was deployed with one replica, and the cluster has five.
func TestFateOfAChange(t *testing.T) {
	serverSide, forced := Upgrade{ServerSide: true}, Upgrade{ServerSide: true, ForceConflicts: true}
	for _, test := range []struct {
		name, kind, manager string
		upgrade             Upgrade
		next                int
		fate                Fate
		rules               string
	}{
		{"a patch undoes an edit", deployment, "kubectl-edit", Upgrade{}, 1, Overwritten, RuleOverwritten},
		{"the values have caught up", deployment, "kubectl-edit", Upgrade{}, 5, Kept, ""},
		{"a controller's work is no loss", deployment, "kube-controller-manager", Upgrade{}, 1, Overwritten, ""},
		{"an ignored manager's is none", deployment, "my-script", Upgrade{}, 1, Overwritten, ""},
		{"the server refuses", deployment, "kubectl-edit", serverSide, 1, Conflict, RuleConflict},
		{"unless it is forced", deployment, "kubectl-edit", forced, 1, Overwritten, RuleOverwritten},
		{"a custom resource gets no patch", gadget, "kubectl-edit", Upgrade{}, 1, Kept, ""},
		{"unless its manifest changes", gadget, "kubectl-edit", Upgrade{}, 2, Overwritten, RuleOverwritten},
	} {
		t.Run(test.name, func(t *testing.T) {
			search := Search{Ignored: []string{"my-*"}, Secrets: &secret.Collector{}}
			drift := search.compare([]pair{{deployed: object(t, test.kind, 1, ""), actual: object(t, test.kind, 5, test.manager)}})
			test.upgrade.Objects = []manifest.Object{object(t, test.kind, test.next, "")}
			var rules []string
			for _, finding := range drift.Predict(test.upgrade) {
				rules = append(rules, finding.Rule)
			}
			if len(drift.Changes) != 1 {
				t.Fatalf("got %d changes", len(drift.Changes))
			}
			got := drift.Changes[0]
			if got.Manager != test.manager || got.Upgrade != test.fate || strings.Join(rules, " ") != test.rules {
				t.Errorf("changed by %s, %s, with findings %v", got.Manager, got.Upgrade, rules)
			}
		})
	}
}

func TestObjectsThatAreNotFound(t *testing.T) {
	web := object(t, deployment, 1, "")
	job := manifest.Object{"kind": "Job", "spec": map[string]any{"ttlSecondsAfterFinished": 60}}
	for _, test := range []struct {
		pair pair
		next []manifest.Object
		want string
	}{
		{pair{deployed: web}, []manifest.Object{web}, "1 read, 0 unread, [recreated]"},
		{pair{deployed: web}, nil, "1 read, 0 unread, [dropped]"},
		{pair{deployed: job}, nil, "1 read, 0 unread, []"},
		{pair{deployed: web, err: errors.New("forbidden")}, nil, "0 read, 1 unread, []"},
	} {
		drift := Search{}.compare([]pair{test.pair})
		_ = drift.Predict(Upgrade{Objects: test.next})
		var fates []Fate
		for _, change := range drift.Changes {
			fates = append(fates, change.Upgrade)
		}
		if got := fmt.Sprintf("%d read, %d unread, %v", drift.Objects, len(drift.Unread), fates); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}
