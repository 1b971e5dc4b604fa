package risk

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// refusal is a change that the API server does not take.
type refusal struct {
	changes []manifest.FieldChange
	// unless is set where that depends on the state of the cluster.
	unless string
	// fix is the way to make the change, if there is a better one than to delete the object.
	fix string
}

// immutableFields reports whether the update is sure to be refused.
func (f *finder) immutableFields(pair manifest.Pair, changes []manifest.FieldChange) (refused bool) {
	if len(changes) == 0 {
		return false
	}
	for _, r := range append(refusals(pair, changes), f.strategyRefusal(pair, changes)) {
		if len(r.changes) == 0 {
			continue
		}
		if f.isRecreated(pair.To) {
			f.recreation(pair, r.changes)
			return false
		}
		names := lists.Map(r.changes, func(change manifest.FieldChange) string { return change.Path().Named() })
		found := risk{rule: ImmutableField, severity: diag.Error}
		found.fix = cmp.Or(r.fix, "keep the old value, or "+remedy(pair.To))
		found.message = fmt.Sprintf("%s: the API server will refuse to change %s", pair.To.ID(), few(names, ", "))
		if r.unless != "" {
			found.severity = diag.Warning
			found.message += ", unless " + r.unless
		}
		refused = refused || r.unless == ""
		f.report(found, f.causes(pair.To, fieldsOf(r.changes)...))
	}
	return refused
}

func remedy(object manifest.Object) string {
	switch kindOf(object) {
	case "StatefulSet.apps":
		return "delete the StatefulSet first with --cascade=orphan, which leaves its pods and claims"
	case "PersistentVolumeClaim", "PersistentVolume":
		return "copy the data to a new volume; deleting this one can delete its data"
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return "migrate its objects first; deleting the definition deletes them all"
	case "Deployment.apps", "DaemonSet.apps", "ReplicaSet.apps", "Pod":
		return "delete the object first, which stops its pods"
	}
	return "delete the object first"
}

// fixedFields follows the update validation in Kubernetes' pkg/apis, for the fields that can never change.
func fixedFields(kind string) []string {
	return strings.Fields(map[string]string{
		"Deployment.apps":         "spec.selector",
		"DaemonSet.apps":          "spec.selector",
		"ReplicaSet.apps":         "spec.selector",
		"StatefulSet.apps":        "spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy",
		"ControllerRevision.apps": "data",
		"Secret":                  "type",

		"RoleBinding.rbac.authorization.k8s.io":        "roleRef",
		"ClusterRoleBinding.rbac.authorization.k8s.io": "roleRef",

		"StorageClass.storage.k8s.io":          "provisioner parameters reclaimPolicy volumeBindingMode",
		"CSIDriver.storage.k8s.io":             "spec.attachRequired spec.volumeLifecycleModes",
		"CSIStorageCapacity.storage.k8s.io":    "nodeTopology storageClassName",
		"VolumeAttachment.storage.k8s.io":      "spec",
		"VolumeAttributesClass.storage.k8s.io": "driverName parameters",

		"ResourceClaim.resource.k8s.io":         "spec",
		"ResourceClaimTemplate.resource.k8s.io": "spec",
		"ResourceSlice.resource.k8s.io":         "spec.driver spec.nodeName spec.pool.name",

		"EndpointSlice.discovery.k8s.io":  "addressType",
		"IngressClass.networking.k8s.io":  "spec.controller",
		"IPAddress.networking.k8s.io":     "spec.parentRef",
		"PriorityClass.scheduling.k8s.io": "value preemptionPolicy",
		"RuntimeClass.node.k8s.io":        "handler",

		"CustomResourceDefinition.apiextensions.k8s.io": "spec.scope spec.names.kind",
	}[kind])
}

// refusals adds the fields that can change in some ways, or in some states.
func refusals(pair manifest.Pair, changes []manifest.FieldChange) []refusal {
	fields := fixedFields(kindOf(pair.To))
	if pair.From.ID().IsConfig() && pair.From["immutable"] == true {
		fields = append(fields, "immutable", "data", "binaryData")
	}
	fixed := refusal{changes: below(changes, fields...)}
	switch kindOf(pair.To) {
	case "Job.batch":
		return jobRefusals(pair, changes)
	case "Pod":
		return podRefusals(pair, changes)
	case "Service":
		return serviceRefusals(pair, changes)
	case "PersistentVolumeClaim":
		return claimRefusals(pair, changes)
	case "PersistentVolume":
		return volumeRefusals(pair, changes)
	case "ResourceQuota":
		if !slices.Equal(lists.Unique(pair.From.Texts("spec", "scopes")), lists.Unique(pair.To.Texts("spec", "scopes"))) {
			fixed.changes = below(changes, "spec.scopes")
		}
	case "ServiceCIDR.networking.k8s.io":
		if !isPrefix(pair.From.Texts("spec", "cidrs"), pair.To.Texts("spec", "cidrs")) {
			fixed.changes = below(changes, "spec.cidrs")
		}
	case "Node":
		fixed.changes = onceSet(below(changes, "spec.podCIDR", "spec.podCIDRs", "spec.providerID"))
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return []refusal{fixed, storedVersionRefusal(changes)}
	}
	return []refusal{fixed}
}

func isPrefix(start, all []string) bool { return slices.Equal(start, all[:min(len(start), len(all))]) }

// onceSet leaves out the changes that give a field its first value.
func onceSet(changes []manifest.FieldChange) []manifest.FieldChange {
	return lists.Filter(changes, func(change manifest.FieldChange) bool { return change.Change != values.Added })
}

func without(changes []manifest.FieldChange, fields *regexp.Regexp) []manifest.FieldChange {
	return slices.DeleteFunc(changes, func(change manifest.FieldChange) bool { return fields.MatchString(change.Field) })
}

// storedVersionRefusal finds a definition that drops the version in which its objects are stored.
func storedVersionRefusal(changes []manifest.FieldChange) refusal {
	return refusal{changes: lists.Filter(below(changes, "spec.versions"), func(change manifest.FieldChange) bool {
		version, _ := change.From.(map[string]any)
		return change.Change == values.Removed && version["storage"] == true
	})}
}
