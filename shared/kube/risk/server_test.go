package risk_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

func TestTheAPIServerAgrees(t *testing.T) {
	cluster := testenv.StartCluster(t)
	t.Run("updates", func(t *testing.T) { testServerAgreesOnUpdates(t, cluster) })
	t.Run("strategies", func(t *testing.T) { testServerAgreesOnStrategies(t, cluster) })
	t.Run("APIs", func(t *testing.T) { testServerAgreesOnAPIs(t, cluster) })
}

func testServerAgreesOnAPIs(t *testing.T, cluster *testenv.Cluster) {
	server := discovery.NewDiscoveryClientForConfigOrDie(cluster.Config)
	version, err := server.ServerVersion()
	if err != nil {
		t.Fatal(err)
	}
	_, groups, err := server.ServerGroupsAndResources()
	if err != nil || len(groups) == 0 {
		t.Fatal(groups, err)
	}
	for _, group := range groups {
		for _, resource := range group.APIResources {
			if !strings.Contains(resource.Name, "/") {
				c := change(t, "", object(group.GroupVersion, resource.Kind, "a", ""))
				c.KubeVersion = version.GitVersion
				expect(t, group.GroupVersion+" "+resource.Kind, c)
			}
		}
	}
}

// Helm 4, Flux and kustz apply on the server. Helm 3 and Argo CD send a patch.
func testServerAgreesOnUpdates(t *testing.T, cluster *testenv.Cluster) {
	c, err := client.New(cluster.Config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c = client.NewNamespacedClient(c, "default")
	apply := func(object manifest.Object, options ...client.ApplyOption) error {
		copied := &unstructured.Unstructured{Object: values.Clone(object)}
		return c.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(copied), append(options, client.FieldOwner("test"), client.ForceOwnership)...)
	}
	if err := apply(parse(t, object("storage.k8s.io/v1", "StorageClass", "growing", "provisioner: a, allowVolumeExpansion: true"))[0]); err != nil {
		t.Fatal(err)
	}
	verdicts := map[diag.Severity]int{}
	for i, u := range updates() {
		name := fmt.Sprintf("case%ds", i)
		from, to := u.side(t, name, 0), u.side(t, name, 1)
		if err := apply(from); err != nil {
			t.Errorf("%s {%s}: creating: %v", u.kind, u.body, err)
			continue
		}
		settle(t, c, from)
		fromJSON, _ := json.Marshal(from)
		toJSON, _ := json.Marshal(to)
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(fromJSON, toJSON, fromJSON)
		if err != nil {
			t.Fatal(err)
		}
		patchErr := c.Patch(t.Context(), &unstructured.Unstructured{Object: values.Clone(from)}, client.RawPatch(types.MergePatchType, patch), client.DryRunAll)
		for how, err := range map[string]error{"apply": apply(to, client.DryRunAll), "patch": patchErr} {
			if err != nil && !apierrors.IsInvalid(err) || (err == nil) != (u.want == accepted) {
				t.Errorf("%s {%s}: want %q, and the server answers the %s with: %v", u.kind, u.body, u.want, how, err)
			}
		}
		// The new side alone must be valid, or the refusal would prove nothing.
		if err := apply(u.side(t, "fresh", 1), client.DryRunAll); err != nil && u.want != accepted {
			t.Errorf("%s {%s}: the new side is invalid: %v", u.kind, u.body, err)
		}
		verdicts[u.want]++
	}
	t.Logf("%d refused, %d that depend on the cluster, %d accepted", verdicts[refused], verdicts[depends], verdicts[accepted])
}

// settle brings a new object into the state in which a running cluster has it.
func settle(t *testing.T, c client.Client, object manifest.Object) {
	t.Helper()
	live := &unstructured.Unstructured{Object: values.Clone(object)}
	var err error
	switch live.GetKind() {
	case "PersistentVolumeClaim":
		size := object.Text("spec", "resources", "requests", "storage")
		bound := fmt.Appendf(nil, `{"status": {"phase": "Bound", "capacity": {"storage": %q}}}`, size)
		err = c.Status().Patch(t.Context(), live, client.RawPatch(types.MergePatchType, bound))
	case "CustomResourceDefinition":
		err = wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			err := c.Get(ctx, client.ObjectKeyFromObject(live), live)
			return slices.ContainsFunc(manifest.Object(live.Object).Items("status", "conditions"), func(condition manifest.Object) bool {
				return condition.Text("type") == "Established" && condition.Text("status") == "True"
			}), err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
}
