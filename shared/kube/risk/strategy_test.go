package risk_test

import (
	"encoding/json"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/values"
)

func strategyUpdates() (all []update) {
	const rest = "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}"
	for _, kind := range [][4]string{
		{"Deployment", "strategy", "Recreate", "maxSurge"},
		{"StatefulSet", "updateStrategy", "OnDelete", "partition"},
		{"DaemonSet", "updateStrategy", "OnDelete", "maxUnavailable"},
	} {
		for _, edit := range []string{
			"«|%[1]s: {type: %[2]s},»",
			"«|%[1]s: {type: %[2]s, rollingUpdate: null},»",
			"%[1]s: {type: «RollingUpdate|%[2]s»},",
			"%[1]s: {type: «RollingUpdate, rollingUpdate: {%[3]s: 2}|%[2]s»},",
			"%[1]s: {type: «RollingUpdate|%[2]s», rollingUpdate: {%[3]s: 2}},",
			"%[1]s: {type: «%[2]s|RollingUpdate»},",
		} {
			body := "spec: {" + fmt.Sprintf(edit, kind[1], kind[2], kind[3]) + rest + "}"
			all = append(all, update{apiVersion: "apps/v1", kind: kind[0], body: body})
		}
	}
	return all
}

// Flux applies on the server, and Argo CD by default sends the patch of kubectl apply.
func testServerAgreesOnStrategies(t *testing.T, cluster *testenv.Cluster) {
	c, err := client.New(cluster.Config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c = client.NewNamespacedClient(c, "default")
	apply := func(object manifest.Object, options ...client.ApplyOption) (*unstructured.Unstructured, error) {
		live := &unstructured.Unstructured{Object: values.Clone(object)}
		return live, c.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(live), append(options, client.FieldOwner("test"))...)
	}
	for i, u := range strategyUpdates() {
		name := fmt.Sprint("strategy", i)
		pair := manifest.Pair{From: u.side(t, name, 0), To: u.side(t, name, 1)}
		live, err := apply(pair.From)
		if err != nil {
			t.Fatal(err)
		}
		_, applyErr := apply(pair.To, client.DryRunAll)
		patchErr := c.Patch(t.Context(), live, kubectlPatch(t, pair, live), client.DryRunAll)
		for tool, err := range map[deploy.Tool]error{deploy.Flux: applyErr, deploy.ArgoCD: patchErr} {
			found := risk.Find(risk.Change{Pairs: []manifest.Pair{pair}, Fate: deploy.Under(tool, true, true)})
			if err != nil && !apierrors.IsInvalid(err) || (err == nil) != (found.Err() == nil) {
				t.Errorf("%s {%s} under %s: the server says %v, and we say %v", u.kind, u.body, tool, err, found.Err())
			}
		}
	}
}

func kubectlPatch(t *testing.T, pair manifest.Pair, live *unstructured.Unstructured) client.Patch {
	t.Helper()
	typed, _ := scheme.Scheme.New(live.GroupVersionKind())
	meta, _ := strategicpatch.NewPatchMetaFromStruct(typed)
	from, _ := json.Marshal(pair.From)
	to, _ := json.Marshal(pair.To)
	current, _ := json.Marshal(live)
	patch, err := strategicpatch.CreateThreeWayMergePatch(from, to, current, meta, true)
	if err != nil {
		t.Fatal(err)
	}
	return client.RawPatch(types.StrategicMergePatchType, patch)
}
