package risk_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
)

// parse reads one object from each line.
func parse(t *testing.T, lines string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse([]byte("---\n" + strings.ReplaceAll(lines, "\n", "\n---\n")))
	if err != nil {
		t.Fatalf("%v in %s", err, lines)
	}
	return objects
}

func change(t *testing.T, from, to string) risk.Change {
	t.Helper()
	return risk.Change{Pairs: manifest.PairObjects(parse(t, from), parse(t, to)), Fate: deploy.Under(deploy.Helm, true, true)}
}

func expect(t *testing.T, name string, c risk.Change, want ...string) {
	t.Helper()
	var got []string
	for _, f := range risk.Find(c) {
		got = append(got, fmt.Sprintf("%s %s: %s", f.Severity, f.Rule, f.Message))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, name, rest)
}

func deployment(spec, pod, container string) string {
	const shape = "spec: {%s template: {spec: {%s containers: [{%s name: c, image: 'i:1'}]}}}"
	return object("apps/v1", "Deployment", "web", fmt.Sprintf(shape, spec, pod, container))
}

func TestRemovals(t *testing.T) {
	claim := func(name string) string { return object("v1", "PersistentVolumeClaim", name, "") }
	set := func(name, more string) string {
		return object("apps/v1", "StatefulSet", name, "spec: {volumeClaimTemplates: [{spec: {}}], "+more+"}")
	}
	const keep = ", annotations: {helm.sh/resource-policy: keep}"
	expect(t, "claim", change(t, claim("a"), ""),
		"warning claim-removed: PersistentVolumeClaim/a is removed: its data is deleted, unless its volume is retained")
	expect(t, "kept claim", change(t, claim("a"+keep), ""),
		"info claim-removed: PersistentVolumeClaim/a is removed: it stays in the cluster, because it is marked helm.sh/resource-policy: keep")
	expect(t, "kept claim, renamed", change(t, claim("a"+keep), claim("b")),
		"warning claim-removed: PersistentVolumeClaim/a is replaced by b: it stays in the cluster, because it is marked helm.sh/resource-policy: keep, and the new claim starts empty")
	expect(t, "two kept claims, renamed", change(t, claim("a-a-logs"+keep)+claim("a-a-blobs"+keep), claim("a-blobs")+claim("a-logs")),
		"warning claim-removed: PersistentVolumeClaim/a-a-logs is replaced by a-logs: it stays in the cluster, because it is marked helm.sh/resource-policy: keep, and the new claim starts empty",
		"warning claim-removed: PersistentVolumeClaim/a-a-blobs is replaced by a-blobs: it stays in the cluster, because it is marked helm.sh/resource-policy: keep, and the new claim starts empty")
	expect(t, "claim that becomes a hook", change(t, claim("a"), claim("a, annotations: {helm.sh/hook: pre-upgrade}")),
		"warning claim-removed: PersistentVolumeClaim/a is removed: its data is deleted, unless its volume is retained")
	forced := change(t, object("v1", "PersistentVolumeClaim", "a", "spec: {storageClassName: slow}"),
		object("v1", "PersistentVolumeClaim", "a, annotations: {argocd.argoproj.io/sync-options: Force=true}", "spec: {storageClassName: fast}"))
	forced.Fate = deploy.Under(deploy.ArgoCD, true, true)
	expect(t, "claim that is replaced by force", forced,
		"warning claim-removed: PersistentVolumeClaim/a cannot be updated, so it is deleted and made anew: its data is deleted, unless its volume is retained")
	expect(t, "hook", change(t, claim("a, annotations: {helm.sh/hook: pre-install}"), ""))
	expect(t, "renamed set", change(t, set("a", ""), set("b", "")),
		"warning statefulset-removed: StatefulSet/a is replaced by b: its pods stop and their claims are left behind, and the new pods start with empty volumes")
	expect(t, "set that owns its claims", change(t, set("a", "persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}"), ""),
		"warning statefulset-removed: StatefulSet/a is removed: its pods stop and their claims are deleted")
	expect(t, "definition and namespace",
		change(t, object("v1", "Namespace", "ns", "")+object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "d", "spec: {names: {kind: Dog}}"), ""),
		"warning crd-removed: CustomResourceDefinition/d is removed: every Dog in the cluster is deleted",
		"warning namespace-removed: Namespace/ns is removed: everything in it is deleted")
	expect(t, "another group's kind", change(t, object("apps.kruise.io/v1", "StatefulSet", "a", ""), ""))
}

func TestEachToolObeysItsOwnMarks(t *testing.T) {
	for _, test := range []struct {
		tool       deploy.Tool
		mark, rest string
		want       diag.Severity
	}{
		{deploy.Helm, "helm.sh/resource-policy: keep", plainObject, diag.Info},
		{deploy.Helm, "argocd.argoproj.io/sync-options: Prune=false", plainObject, diag.Warning},
		{deploy.Helm, "argocd.argoproj.io/hook: PreSync", plainObject, diag.Warning},
		{deploy.Helm, "kustomize.toolkit.fluxcd.io/prune: disabled", "", diag.Warning},
		{deploy.AnyTool, "helm.sh/resource-policy: keep", plainObject, diag.Warning},
		{deploy.AnyTool, "kustomize.toolkit.fluxcd.io/prune: disabled", plainObject, diag.Warning},
		{deploy.AnyTool, "kustomize.toolkit.fluxcd.io/prune: disabled, argocd.argoproj.io/sync-options: 'Delete=false, Prune=false'", plainObject, diag.Info},
		{deploy.ArgoCD, "argocd.argoproj.io/sync-options: Prune=false", plainObject, diag.Info},
		{deploy.ArgoCD, "helm.sh/resource-policy: keep", plainObject, diag.Warning},
		{deploy.ArgoCD, "helm.sh/resource-policy: keep", "", diag.Info},
		{deploy.ArgoCD, "argocd.argoproj.io/sync-options: Prune=false", "", diag.Warning},
	} {
		c := change(t, object("v1", "PersistentVolumeClaim", "a, annotations: {"+test.mark+"}", "")+test.rest, test.rest)
		c.Fate = deploy.Under(test.tool, true, test.rest != "")
		if found := risk.Find(c); len(found) != 1 || found[0].Severity != test.want {
			t.Errorf("%+v: %v", test, found)
		}
	}
}

func TestCustomResources(t *testing.T) {
	for _, test := range []struct {
		group, kind, spec string
		holdsData         bool
	}{
		{"postgresql.cnpg.io", "Cluster", "instances: 3", true},
		{"acid.zalan.do", "postgresql", "volume: {size: 1Gi}", true},
		{"kafka.strimzi.io", "KafkaTopic", "partitions: 3", true},
		{"s3.aws.upbound.io", "Bucket", "forProvider: {region: a}", true},
		{"monitoring.coreos.com", "Prometheus", "storage: {volumeClaimTemplate: {}}", true},
		{"example.com", "Search", "nodeSets: [{volumeClaimTemplates: [{}]}]", true},
		{"example.com", "Search", "persistence: {enabled: false, storageClass: fast}", false},
		{"monitoring.coreos.com", "ServiceMonitor", "endpoints: [{port: http}]", false},
		{"monitoring.coreos.com", "PrometheusRule", "groups: [{rules: [{labels: {storage: a}}]}]", false},
		{"cert-manager.io", "ClusterIssuer", "selfSigned: {}", false},
		{"cert-manager.io", "Certificate", "secretName: a", false},
		{"external-secrets.io", "ExternalSecret", "target: {deletionPolicy: Retain}", false},
		{"gateway.networking.k8s.io", "HTTPRoute", "rules: [{sessionPersistence: {}}]", false},
		{"keda.sh", "ScaledObject", "minReplicaCount: 1", false},
		{"k8s.nginx.org", "Upstream", "port: 80", false},
		{"argoproj.io", "Rollout", "template: {spec: {volumes: [{persistentVolumeClaim: {claimName: a}}]}}", false},
	} {
		found := risk.Find(change(t, object(test.group+"/v1", test.kind, "a", "spec: {"+test.spec+"}"), ""))
		if found.Reaches(diag.Warning) != test.holdsData {
			t.Errorf("%+v: %v", test, found)
		}
	}
	database := func(name string) string {
		return object("db.example.com/v1", "Cluster", name+", annotations: {helm.sh/resource-policy: keep}", "")
	}
	expect(t, "kept, and renamed", change(t, database("a"), database("b")),
		"warning custom-resource-removed: Cluster/a is replaced by b: it stays in the cluster, because it is marked helm.sh/resource-policy: keep, and the new one starts without that data")
}

const plainObject = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}"

func TestPods(t *testing.T) {
	plain := deployment("", "", "")
	expect(t, "replicas", change(t, plain, deployment("replicas: 2,", "", "")))
	expect(t, "defaults", change(t, plain, deployment("", "dnsPolicy: ClusterFirst, hostNetwork: false, securityContext: {},", "env: [], imagePullPolicy: IfNotPresent,")))
	expect(t, "no pods", change(t, plain, deployment("replicas: 0,", "", "args: [a],")))
	expect(t, "argument", change(t, plain, deployment("", "", "args: [a],")),
		"info pods-restart: Deployment/web restarts its pods, for containers[c].args")
	expect(t, "recreate", change(t, plain, deployment("strategy: {type: Recreate},", "", "imagePullPolicy: Always,")),
		"info pods-restart: Deployment/web stops all its pods before it starts new ones, for containers[c].imagePullPolicy")

	strong := deployment("", "hostPID: true, volumes: [{name: v, hostPath: {path: /}}],", "securityContext: {privileged: true, capabilities: {add: [CHOWN, NET_ADMIN]}},")
	expect(t, "new privileges", change(t, "", strong),
		"warning privileged-pod: Deployment/web gains a privileged container, the capability NET_ADMIN, hostPID, the node's /")
	expect(t, "old privileges, renamed", change(t, strong, strings.Replace(strong, "name: web", "name: app", 1)))
}

func TestServices(t *testing.T) {
	service := func(annotations, spec string) string {
		return object("v1", "Service", "s, annotations: {"+annotations+"}", "spec: {"+spec+"}")
	}
	const balancer, prefix = "type: LoadBalancer", "warning public-service: Service/s "
	expect(t, "balancer", change(t, service("", ""), service("", balancer)), prefix+"gets a load balancer that is not marked as internal")
	expect(t, "node port", change(t, "", service("", "type: NodePort")), prefix+"opens a port on every node")
	expect(t, "narrower", change(t, service("", balancer), service("", "type: NodePort")))
	expect(t, "ranges", change(t, service("", balancer+", loadBalancerSourceRanges: [10.0.0.0/8]"), service("", balancer)),
		prefix+"opens its load balancer to every address")
	for _, internal := range []string{
		"service.beta.kubernetes.io/azure-load-balancer-internal: 'true'",
		"service.beta.kubernetes.io/aws-load-balancer-scheme: internal",
		"networking.gke.io/load-balancer-type: Internal",
	} {
		expect(t, internal, change(t, service("", ""), service(internal, balancer)))
		expect(t, internal, change(t, service(internal, balancer), service("", balancer)), prefix+"no longer marks its load balancer as internal")
	}
}

func TestPermissions(t *testing.T) {
	const api, prefix = "rbac.authorization.k8s.io/v1", "warning rbac-widened: "
	role := func(kind, name, resources, verbs string) string {
		return object(api, kind, name, fmt.Sprintf("rules: [{apiGroups: [''], resources: [%s], verbs: [%s]}]", resources, verbs))
	}
	bind := func(kind, role, account string) string {
		const rest = "roleRef: {kind: %s, name: %s}, subjects: [{kind: ServiceAccount, name: %s}]"
		return object(api, kind+"Binding", role, fmt.Sprintf(rest, kind, role, account))
	}
	reader := role("Role", "r", "pods", "get") + bind("Role", "r", "a")
	expect(t, "more", change(t, reader, role("Role", "r", "pods, secrets", "get, list")+bind("Role", "r", "a")),
		prefix+"Role/r newly lets ServiceAccount/a: get, list secrets; list pods")
	expect(t, "less", change(t, role("Role", "r", "'*'", "'*'")+bind("Role", "r", "a"), reader))
	expect(t, "all renamed", change(t, reader, role("Role", "q", "pods", "get")+bind("Role", "q", "b")))
	clusterReader := role("ClusterRole", "r", "pods", "get") + bind("ClusterRole", "r", "a")
	expect(t, "to the cluster", change(t, reader, clusterReader), prefix+"ClusterRole/r newly lets ServiceAccount/a across the cluster: get pods")
	expect(t, "to a namespace", change(t, clusterReader, reader))
	expect(t, "a role from elsewhere", change(t, reader, reader+bind("ClusterRole", "cluster-admin", "a")),
		prefix+"ClusterRoleBinding/cluster-admin gives ServiceAccount/a the ClusterRole/cluster-admin across the cluster")
	expect(t, "no binding", change(t, role("ClusterRole", "r", "pods", "get"), role("ClusterRole", "r", "pods", "get, delete")),
		prefix+"ClusterRole/r newly lets its holders: delete pods")
}

func TestRegeneratedSecret(t *testing.T) {
	secret := object("v1", "Secret", "s", "data: {old: YQ==}")
	c := change(t, secret, object("v1", "Secret", "s", "data: {old: YQ==, new: YQ==}"))
	expect(t, "stable", c)
	data := manifest.Field{}.Key("data")
	c.Random = map[manifest.ID][]manifest.Field{{Kind: "Secret", Name: "s"}: {data.Key("new"), data.Key("old")}}
	expect(t, "random", c, "warning secret-regenerated: Secret/s gets a new random value for old")
	c.WasRandom = c.Random
	expect(t, "random before", c, "info secret-regenerated: Secret/s gets a new random value for old, as it did before this change")

	pair := object("v1", "Secret", "s", "data: {tls.crt: YQ==, tls.key: YQ==}")
	c = change(t, pair, pair)
	c.Random = map[manifest.ID][]manifest.Field{{Kind: "Secret", Name: "s"}: {data.Key("tls.crt"), data.Key("tls.key")}}
	expect(t, "certificate", c, "info secret-regenerated: Secret/s gets a new random value for tls.crt, tls.key")
}

func TestAFindingStandsAtItsCause(t *testing.T) {
	c := change(t, deployment("replicas: 1, selector: {matchLabels: {a: b}},", "", ""), deployment("replicas: 2, selector: {matchLabels: {a: c}},", "", ""))
	line := diag.InFile("a.yaml").At(4, 1)
	c.Objects = objectdiff.Compare(c.Pairs, func(_ manifest.ID, field manifest.Field) []manifest.Cause {
		if field.String() == "spec.selector.matchLabels.a" {
			return []manifest.Cause{{Kind: manifest.ByChart}, {Kind: manifest.ByValue, Key: "label", Origin: line}}
		}
		return []manifest.Cause{{Kind: manifest.ByValue, Key: "other", Origin: line.At(1, 1)}}
	})
	found := risk.Find(c)
	if len(found) != 1 || found[0].Origin != line || found[0].Key != "label" || found[0].Hint == "" {
		t.Errorf("%+v", found)
	}
}

func TestEachRuleHasItsSection(t *testing.T) {
	page, err := os.ReadFile("../../../internal/ruletext/risks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range risk.Rules() {
		if !strings.Contains(string(page), "\n## "+rule.Name+"\n") {
			t.Errorf("internal/ruletext/risks.md has no section %s", rule.Name)
		}
	}
}
