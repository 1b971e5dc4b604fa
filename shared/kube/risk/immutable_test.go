package risk_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/risk"
)

// update is one edit of an object. Each «old|new» in it spells the two sides.
type update struct {
	apiVersion, kind, body string
	want                   diag.Severity
}

// The verdicts. What depends on the cluster is set up here so that the server refuses it.
const refused, depends, accepted = diag.Error, diag.Warning, diag.Severity("")

func (u update) side(t *testing.T, name string, side int) manifest.Object {
	t.Helper()
	body := u.body
	for strings.Contains(body, "«") {
		before, rest, _ := strings.Cut(body, "«")
		choice, after, _ := strings.Cut(rest, "»")
		body = before + strings.Split(choice, "|")[side] + after
	}
	if u.kind == "CustomResourceDefinition" {
		body, name = strings.ReplaceAll(body, "NAME", name), name+".example.com"
	}
	if u.kind == "IPAddress" {
		name = fmt.Sprintf("10.6.0.%d", len(name))
	}
	return parse(t, object(u.apiVersion, u.kind, name, body))[0]
}

func updates() []update {
	var all []update
	kind := func(apiVersion, kind, shape string) func(want diag.Severity, edits ...string) {
		return func(want diag.Severity, edits ...string) {
			for _, edit := range edits {
				all = append(all, update{apiVersion, kind, fmt.Sprintf(shape, edit), want})
			}
		}
	}
	const (
		template = "template: {metadata: {labels: {a: b, c: d}}, spec: {containers: [{name: c, image: i}]}}"
		selector = "selector: {matchLabels: {a: b}}, "
		claim    = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}"
	)
	for _, name := range []string{"Deployment", "DaemonSet", "ReplicaSet", "StatefulSet"} {
		add := kind("apps/v1", name, "spec: {"+template+", %s}")
		add(refused, "selector: {matchLabels: {a: b«|, c: d»}}", "selector: {matchLabels: {a: b}«|, matchExpressions: [{key: c, operator: Exists}]»}")
		add(accepted, "selector: {matchLabels: {a: b}«|, matchExpressions: []»}", selector+"minReadySeconds: «1|2»")
	}
	add := kind("apps/v1", "StatefulSet", "spec: {"+selector+template+", %s}")
	add(refused, "serviceName: «a|b»", "«|podManagementPolicy: Parallel»", "«|volumeClaimTemplates: [{metadata: {name: d}, spec: {"+claim+"}}]»")
	add(accepted, "«|podManagementPolicy: OrderedReady»", "«|volumeClaimTemplates: []»", "replicas: «1|2»", "updateStrategy: {type: «RollingUpdate|RollingUpdate», rollingUpdate: {partition: «0|1»}}")
	add = kind("apps/v1", "StatefulSet", "spec: {"+selector+template+", volumeClaimTemplates: [{%s}]}")
	sized := "metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}"
	add(refused, "metadata: {name: d, labels: {chart: «v1|v2»}}, spec: {"+claim+"}", fmt.Sprintf(sized, "«1Gi|2Gi»"),
		"metadata: {name: d}, spec: {"+claim+"«|, storageClassName: ''»}")
	add(accepted, fmt.Sprintf(sized, "«1Gi|1024Mi»"), fmt.Sprintf(sized, "«1Gi|1073741824»"),
		"«|apiVersion: v1, kind: PersistentVolumeClaim, »metadata: {name: d«|, annotations: {}»}, spec: {"+claim+"«|, volumeMode: Filesystem, storageClassName: null»}")

	add = kind("batch/v1", "Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, %s}]}}}")
	add(refused, "image: «'i:1'|'i:2'»", "image: 'i:1'«|, imagePullPolicy: Always»", "image: i«|, securityContext: {}»")
	add(accepted, "image: i«|, imagePullPolicy: Always, env: [], resources: {}»", "image: i, ports: [{containerPort: 1«|, protocol: TCP»}]",
		"image: i, resources: {limits: {cpu: «0.5|500m»}}", "image: i, livenessProbe: {httpGet: {port: 1, path: /«|, scheme: HTTP»}«|, periodSeconds: 10»}")
	add = kind("batch/v1", "Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}, %s}")
	add(refused, "completions: «1|2»", "completions: 1«|, completionMode: Indexed»", "parallelism: 1«|, completions: 1»",
		"«|podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}]}»",
		"«|managedBy: example.com/other»", "completions: 2, completionMode: Indexed, backoffLimitPerIndex: «1|2»",
		"completions: 2, completionMode: Indexed, successPolicy: {rules: [{succeededCount: «1|2»}]}")
	add(accepted, "backoffLimit: «1|2»", "«|completions: 1, completionMode: NonIndexed»", "completionMode: Indexed, «completions: 1, parallelism: 1|completions: 2, parallelism: 2»")
	add(depends, "ttlSecondsAfterFinished: 60, completions: «1|2»")
	add = kind("batch/v1", "Job", "spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}], %s}}}")
	add(accepted, "nodeSelector: {a: «b|c»}")
	kind("batch/v1", "CronJob", "spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, %s}]}}}}}")(accepted, "image: «a|b»")
	add = kind("v1", "Pod", "spec: {containers: [{name: c, %s}]}")
	add(refused, "image: i, args: [«a|b»]")
	add(accepted, "image: «'i:1'|'i:2'»")
	add = kind("v1", "Pod", "spec: {containers: [{name: c, image: i}], %s}")
	const tolerates = "{key: a, operator: Exists, effect: NoExecute"
	add(refused, "«tolerations: ["+tolerates+"}]|»", "tolerations: [{key: «a|b», operator: Exists}]", "activeDeadlineSeconds: «1|2»",
		"«activeDeadlineSeconds: 1|»", "«|schedulingGates: [{name: a}]»")
	add(depends, "schedulingGates: [{name: a}], nodeSelector: {a: «b|c»}")
	add(accepted, "tolerations: ["+tolerates+", tolerationSeconds: «1|2»}«|, {key: b, operator: Exists}»]", "activeDeadlineSeconds: «2|1»",
		"«|activeDeadlineSeconds: 1»", "«schedulingGates: [{name: a}]|»")

	add = kind("v1", "Service", "spec: {ports: [{port: 80}], %s}")
	add(refused, "«|clusterIP: None»", "clusterIP: «10.0.0.2|10.0.0.3»", "clusterIP: «None|10.0.0.4»", "«clusterIP: None|type: LoadBalancer»",
		"type: LoadBalancer, loadBalancerClass: «example.com/a|example.com/b»", "type: LoadBalancer«|, loadBalancerClass: example.com/a»")
	const local = "type: LoadBalancer, externalTrafficPolicy: Local"
	add(refused, local+", healthCheckNodePort: «31001|31002»", "clusterIP: «10.0.0.7|10.0.0.8», clusterIPs: [«10.0.0.7|10.0.0.8»]")
	add(depends, "«|clusterIP: 10.0.0.5»", local+"«|, healthCheckNodePort: 31003»")
	add(accepted, local+"«, healthCheckNodePort: 31004|»", "«|ipFamilies: [IPv4]»", "type: LoadBalancer«|, externalTrafficPolicy: Local, healthCheckNodePort: 31005»")
	add(accepted, "«clusterIP: 10.0.0.6|»", "«clusterIP: None|»", "«|clusterIP: ''»", "«|type: NodePort»", "selector: {a: «b|c»}",
		"«type: ExternalName, externalName: example.com|clusterIP: None»", "«|type: LoadBalancer, loadBalancerClass: example.com/a»")

	add = kind("v1", "PersistentVolumeClaim", "spec: {"+claim+", %s}")
	add(refused, "storageClassName: «a|b»", "«storageClassName: a|»", "«|volumeMode: Block»", "«|selector: {matchLabels: {a: b}}»", "volumeName: «a|b»",
		"«|dataSource: {kind: PersistentVolumeClaim, name: a}»")
	add(accepted, "«|volumeMode: Filesystem»", "«|volumeAttributesClassName: a»")
	add = kind("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}%s}}")
	add(refused, "«|, limits: {storage: 2Gi}»")
	add = kind("v1", "PersistentVolumeClaim", "spec: {storageClassName: growing, %s}")
	add(refused, "accessModes: [«ReadWriteOnce|ReadWriteMany»], resources: {requests: {storage: 1Gi}}", "accessModes: [ReadWriteOnce], resources: {requests: {storage: «2Gi|1Gi»}}")
	add(accepted, "accessModes: [ReadWriteOnce], resources: {requests: {storage: «1Gi|2Gi»}}")
	add = kind("v1", "PersistentVolume", "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, %s}")
	add(refused, "hostPath: {path: «/a|/b»}", "nfs: {server: a, path: «/a|/b»}", "csi: {driver: d, volumeHandle: «a|b»}", "hostPath: {path: /a}«|, volumeMode: Block»")
	add(accepted, "hostPath: {path: /a}, persistentVolumeReclaimPolicy: «Delete|Retain»", "csi: {driver: d, volumeHandle: a«|, controllerExpandSecretRef: {name: a, namespace: b}»}")

	const affinity = "local: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}"
	add(refused, "awsElasticBlockStore: {volumeID: «a|b»}", "fc: {wwids: [«a|b»]}", fmt.Sprintf(affinity, "h", "«a|b»"),
		"csi: {driver: d, volumeHandle: a«, controllerExpandSecretRef: {name: a, namespace: b}|»}",
		"csi: {driver: d, volumeHandle: a«|, nodeExpandSecretRef: {name: a, namespace: b}»}", "csi: {driver: d, volumeHandle: a}«, volumeAttributesClassName: a|»")
	add(accepted, fmt.Sprintf(affinity, "«beta.kubernetes.io/os|kubernetes.io/os»", "a"), "nfs: {server: a, path: /a}, mountOptions: [«a|b»], storageClassName: «a|b»",
		"csi: {driver: d, volumeHandle: a}, volumeAttributesClassName: «a|b»")

	add = kind("v1", "ResourceQuota", "spec: {%s}")
	add(refused, "hard: {pods: '1'}, scopes: [«BestEffort|NotBestEffort»]", "hard: {pods: '1'}«|, scopes: [BestEffort]»")
	add(accepted, "hard: {pods: «'1'|'2'»}", "hard: {pods: '1'}, scopes: [«BestEffort, Terminating|Terminating, BestEffort»]")
	add = kind("v1", "Node", "spec: {%s}")
	add(refused, "providerID: «a|b»", "«podCIDR: 10.1.0.0/24, podCIDRs: [10.1.0.0/24]|podCIDR: 10.2.0.0/24, podCIDRs: [10.2.0.0/24]»")
	add(accepted, "unschedulable: true«|, providerID: a»")
	kind("apps/v1", "ControllerRevision", "revision: 1, data: {a: %s}")(refused, "«b|c»")
	kind("discovery.k8s.io/v1", "EndpointSlice", "endpoints: [], addressType: %s")(refused, "«IPv4|FQDN»")
	kind("networking.k8s.io/v1", "ServiceCIDR", "spec: {cidrs: [%s]}")(refused, "«10.8.0.0/24|10.9.0.0/24»")
	kind("networking.k8s.io/v1", "ServiceCIDR", "spec: {cidrs: [%s]}")(accepted, "10.7.0.0/24«|, 'fd00::/112'»")
	kind("networking.k8s.io/v1", "IPAddress", "spec: {parentRef: {resource: services, name: %s}}")(refused, "«a|b»")
	kind("storage.k8s.io/v1", "VolumeAttributesClass", "driverName: %s")(refused, "«a|b», parameters: {a: b}", "a, parameters: {a: «b|c»}")
	kind("storage.k8s.io/v1", "VolumeAttachment", "spec: {attacher: a, source: {persistentVolumeName: a}, nodeName: %s}")(refused, "«a|b»")
	add = kind("storage.k8s.io/v1", "CSIStorageCapacity", "storageClassName: %s")
	add(refused, "«a|b»", "a, nodeTopology: {matchLabels: {a: «b|c»}}")
	add(accepted, "a, capacity: «1Gi|2Gi»")
	const devices = "{devices: {requests: [{name: g, exactly: {deviceClassName: %s}}]}}"
	for name, shape := range map[string]string{"ResourceClaim": "spec: " + devices, "ResourceClaimTemplate": "spec: {spec: " + devices + "}"} {
		kind("resource.k8s.io/v1", name, shape)(refused, "«a|b»")
		kind("resource.k8s.io/v1", name, shape)(accepted, "a«|, allocationMode: ExactCount, count: 1»")
	}
	add = kind("resource.k8s.io/v1", "ResourceSlice", "spec: {%s, resourceSliceCount: 1}}")
	add(refused, "driver: «a|b», nodeName: a, pool: {name: a", "driver: a, nodeName: «a|b», pool: {name: a", "driver: a, nodeName: a, pool: {name: «a|b»")

	add = kind("v1", "Secret", "%s")
	add(refused, "«|type: example.com/a»", "immutable: true, stringData: {a: «b|c»}", "immutable: «true|false»")
	add(accepted, "«|type: Opaque»", "«|immutable: true, »data: {a: «YQ==|Yg==»}", "immutable: true, «data: {a: YQ==}|stringData: {a: a}»")
	add = kind("v1", "ConfigMap", "%s")
	add(refused, "immutable: true, data: {a: «b|c»}", "immutable: true«|, binaryData: {a: YQ==}»")
	add(accepted, "immutable: false, data: {a: «b|c»}")
	for _, name := range []string{"RoleBinding", "ClusterRoleBinding"} {
		add = kind("rbac.authorization.k8s.io/v1", name, "roleRef: {kind: ClusterRole, %s")
		add(refused, "name: «a|b»}")
		add(accepted, "name: a«|, apiGroup: rbac.authorization.k8s.io»}", "name: a}, subjects: [{kind: User, name: «a|b»}]")
	}
	add = kind("storage.k8s.io/v1", "StorageClass", "provisioner: %s")
	add(refused, "«a|b»", "a, parameters: {a: «b|c»}", "a«|, reclaimPolicy: Retain»", "a«|, volumeBindingMode: WaitForFirstConsumer»")
	add(accepted, "a«|, reclaimPolicy: Delete, volumeBindingMode: Immediate, allowVolumeExpansion: true»")
	add = kind("storage.k8s.io/v1", "CSIDriver", "spec: {%s}")
	add(refused, "«|attachRequired: false»", "«|volumeLifecycleModes: [Ephemeral]»")
	add(accepted, "«|attachRequired: true, volumeLifecycleModes: [Persistent], requiresRepublish: true»")
	add = kind("scheduling.k8s.io/v1", "PriorityClass", "value: %s")
	add(refused, "«1|2»", "1«|, preemptionPolicy: Never»")
	add(accepted, "1«|, preemptionPolicy: PreemptLowerPriority, description: a»")
	kind("networking.k8s.io/v1", "IngressClass", "spec: {controller: %s}")(refused, "«example.com/a|example.com/b»")
	kind("node.k8s.io/v1", "RuntimeClass", "handler: %s")(refused, "«a|b»")

	const version = "served: true, schema: {openAPIV3Schema: {type: object}}"
	const v1, v2 = "{name: v1, storage: true, " + version + "}", "{name: v2, storage: false, " + version + "}"
	add = kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "spec: {group: example.com, names: {plural: NAME, kind: %s}")
	add(refused, "KNAME}, scope: «Cluster|Namespaced», versions: ["+v1+"]", "«KNAME|LNAME»}, scope: Cluster, versions: ["+v1+"]",
		"KNAME}, scope: Cluster, versions: [{name: «v1|v2», storage: true, "+version+"}]")
	add(accepted, "KNAME}, scope: Cluster, versions: ["+v1+"«, "+v2+"|»]")
	return all
}

func TestImmutableFields(t *testing.T) {
	for _, u := range updates() {
		got := accepted
		for _, f := range risk.Find(risk.Change{Pairs: []manifest.Pair{{From: u.side(t, "a", 0), To: u.side(t, "a", 1)}}}) {
			if f.Rule == risk.ImmutableField {
				got = f.Severity
			}
		}
		if got != u.want {
			t.Errorf("%s {%s}: got %q, want %q", u.kind, u.body, got, u.want)
		}
	}
}
