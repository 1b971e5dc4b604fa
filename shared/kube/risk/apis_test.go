package risk_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/kube/risk"
)

// The dates are those of Kubernetes' Deprecated API Migration Guide. If client-go drops one of these types, this fails,
// and the API belongs in unlinked.
func TestRemovedAPIs(t *testing.T) {
	for _, test := range []struct {
		removed                      int
		apiVersion, kinds, successor string
	}{
		{16, "extensions/v1beta1", "Deployment DaemonSet ReplicaSet", "apps/v1"},
		{16, "extensions/v1beta1", "NetworkPolicy", "networking.k8s.io/v1"},
		{16, "extensions/v1beta1", "PodSecurityPolicy", ""},
		{16, "apps/v1beta1", "Deployment StatefulSet", "apps/v1"},
		{16, "apps/v1beta2", "Deployment DaemonSet ReplicaSet StatefulSet", "apps/v1"},
		{22, "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", "admissionregistration.k8s.io/v1"},
		{22, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "apiextensions.k8s.io/v1"},
		{22, "apiregistration.k8s.io/v1beta1", "APIService", "apiregistration.k8s.io/v1"},
		{22, "certificates.k8s.io/v1beta1", "CertificateSigningRequest", "certificates.k8s.io/v1"},
		{22, "coordination.k8s.io/v1beta1", "Lease", "coordination.k8s.io/v1"},
		{22, "extensions/v1beta1", "Ingress", "networking.k8s.io/v1"},
		{22, "networking.k8s.io/v1beta1", "Ingress IngressClass", "networking.k8s.io/v1"},
		{22, "rbac.authorization.k8s.io/v1beta1", "Role RoleBinding ClusterRole ClusterRoleBinding", "rbac.authorization.k8s.io/v1"},
		{22, "scheduling.k8s.io/v1beta1", "PriorityClass", "scheduling.k8s.io/v1"},
		{22, "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", "storage.k8s.io/v1"},
		{25, "autoscaling/v2beta1", "HorizontalPodAutoscaler", "autoscaling/v2"},
		{25, "batch/v1beta1", "CronJob", "batch/v1"},
		{25, "discovery.k8s.io/v1beta1", "EndpointSlice", "discovery.k8s.io/v1"},
		{25, "events.k8s.io/v1beta1", "Event", "events.k8s.io/v1"},
		{25, "node.k8s.io/v1beta1", "RuntimeClass", "node.k8s.io/v1"},
		{25, "policy/v1beta1", "PodDisruptionBudget", "policy/v1"},
		{25, "policy/v1beta1", "PodSecurityPolicy", ""},
		{26, "autoscaling/v2beta2", "HorizontalPodAutoscaler", "autoscaling/v2"},
		{26, "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration", "flowcontrol.apiserver.k8s.io/v1"},
		{27, "storage.k8s.io/v1beta1", "CSIStorageCapacity", "storage.k8s.io/v1"},
		{29, "flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration", "flowcontrol.apiserver.k8s.io/v1"},
		{32, "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema PriorityLevelConfiguration", "flowcontrol.apiserver.k8s.io/v1"},
	} {
		for kind := range strings.FieldsSeq(test.kinds) {
			c := change(t, "", object(test.apiVersion, kind, "a", ""))
			c.KubeVersion = fmt.Sprintf("1.%d", test.removed-1)
			expect(t, test.apiVersion+" "+kind, c)

			c.KubeVersion = fmt.Sprintf("v1.%d.3-eks-1", test.removed)
			fix := "use " + test.successor
			if test.successor == "" {
				fix = "leave the object out"
			}
			if found := risk.Find(c); len(found) != 1 || found[0].Rule != risk.APINotServed || !strings.HasPrefix(found[0].Hint, fix) {
				t.Errorf("%s %s on %s: %+v", test.apiVersion, kind, c.KubeVersion, found)
			}
		}
	}
}

func TestAPIsThatHaveNotArrived(t *testing.T) {
	c := change(t, "", object("autoscaling/v2", "HorizontalPodAutoscaler", "a", ""))
	expect(t, "no version", c)
	c.KubeVersion = "1.23"
	expect(t, "in time", c)
	c.KubeVersion = "1.22"
	expect(t, "too early", c,
		"error api-not-served: HorizontalPodAutoscaler/a: Kubernetes 1.22 does not serve autoscaling/v2 for this kind, which came in 1.23")
}

func TestAnUnknownClusterIsTheNewest(t *testing.T) {
	budget := object("policy/v1beta1", "PodDisruptionBudget", "a", "")
	expect(t, "new", change(t, "", budget),
		"warning api-not-served: PodDisruptionBudget/a: Kubernetes has not served policy/v1beta1 for this kind since 1.25")
	expect(t, "deployed before", change(t, budget, budget))

	// When this fails, client-go is newer than newestMinor.
	served := risk.ServedAPIs("")
	for kind := range scheme.Scheme.AllKnownTypes() {
		typed, _ := scheme.Scheme.New(kind)
		_, isDated := typed.(interface{ APILifecycleIntroduced() (int, int) })
		if isDated && kind.Version == "v1" && !slices.Contains(served, kind.GroupVersion().String()+"/"+kind.Kind) {
			t.Errorf("%s is not served", kind)
		}
	}
}
