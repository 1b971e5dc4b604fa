package risk

import (
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// refusal is a change that the API server does not take.
type refusal struct {
	changes []manifest.FieldChange
	// unless is set where that depends on the state of the cluster.
	unless string
}

// immutableFields reports whether the update is sure to be refused.
func (f *finder) immutableFields(pair manifest.Pair, changes []manifest.FieldChange) (refused bool) {
	if len(changes) == 0 {
		return false
	}
	for _, r := range refusals(pair, changes) {
		if len(r.changes) == 0 {
			continue
		}
		if f.isRecreated(pair.To) {
			f.recreation(pair, r.changes)
			return false
		}
		var names []string
		for _, change := range r.changes {
			names = append(names, change.Path().Named())
		}
		found := risk{rule: ImmutableField, severity: diag.Error, fix: "keep the old value, or " + remedy(pair.To)}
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

// refusals follows the update validation in Kubernetes' pkg/apis.
func refusals(pair manifest.Pair, changes []manifest.FieldChange) []refusal {
	fixed := func(fields ...string) []refusal { return []refusal{{changes: below(changes, fields...)}} }
	switch kindOf(pair.To) {
	case "Deployment.apps", "DaemonSet.apps", "ReplicaSet.apps":
		return fixed("spec.selector")
	case "StatefulSet.apps":
		return fixed("spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy")
	case "Job.batch":
		return jobRefusals(pair, changes)
	case "Pod":
		mutable := regexp.MustCompile(
			`^spec\.((initC|c)ontainers\[\d+\]\.image$|tolerations|activeDeadlineSeconds|schedulingGates)`)
		return []refusal{{changes: without(below(changes, "spec"), mutable)}}
	case "Service":
		return serviceRefusals(pair, changes)
	case "PersistentVolumeClaim":
		return claimRefusals(changes)
	case "PersistentVolume":
		sources := below(changes, "spec.csi", "spec.nfs", "spec.hostPath", "spec.local", "spec.iscsi", "spec.volumeMode")
		return []refusal{{changes: without(sources, regexp.MustCompile(`ExpandSecretRef$`))}}
	case "Secret", "ConfigMap":
		if pair.From["immutable"] == true {
			return fixed("type", "immutable", "data", "binaryData")
		}
		return fixed("type")
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return fixed("roleRef")
	case "StorageClass.storage.k8s.io":
		return fixed("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode")
	case "CSIDriver.storage.k8s.io":
		return fixed("spec.attachRequired", "spec.volumeLifecycleModes")
	case "PriorityClass.scheduling.k8s.io":
		return fixed("value", "preemptionPolicy")
	case "IngressClass.networking.k8s.io":
		return fixed("spec.controller")
	case "RuntimeClass.node.k8s.io":
		return fixed("handler")
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return append(fixed("spec.scope", "spec.names.kind"), storedVersionRefusal(changes))
	}
	return nil
}

func without(changes []manifest.FieldChange, fields *regexp.Regexp) []manifest.FieldChange {
	return slices.DeleteFunc(changes, func(change manifest.FieldChange) bool { return fields.MatchString(change.Field) })
}

func jobRefusals(pair manifest.Pair, changes []manifest.FieldChange) []refusal {
	fields := []string{
		"spec.selector", "spec.template", "spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy",
		"spec.backoffLimitPerIndex", "spec.managedBy",
	}
	indexed := pair.To.Text("spec", "completionMode") == "Indexed"
	if !indexed || pair.To.Int("spec", "completions") != pair.To.Int("spec", "parallelism") {
		fields = append(fields, "spec.completions")
	}
	r := refusal{changes: below(changes, fields...)}
	if pair.From.Map("spec")["suspend"] == true {
		scheduling := `^spec\.template\.(metadata|spec\.(nodeSelector|tolerations|affinity|schedulingGates))`
		r.changes = without(r.changes, regexp.MustCompile(scheduling))
	}
	if pair.From.Map("spec")["ttlSecondsAfterFinished"] != nil {
		r.unless = "the finished Job has been cleaned up by then"
	}
	return []refusal{r}
}

func serviceRefusals(pair manifest.Pair, changes []manifest.FieldChange) []refusal {
	fromType, toType := pair.From.Text("spec", "type"), pair.To.Text("spec", "type")
	if fromType == "ExternalName" || toType == "ExternalName" {
		return nil
	}
	address := refusal{changes: below(changes, "spec.clusterIP")}
	switch from, to := pair.From.Text("spec", "clusterIP"), pair.To.Text("spec", "clusterIP"); {
	case to == "" && (from != "None" || toType == "" || toType == "ClusterIP"):
		address.changes = nil // the server keeps what it has, but a headless Service can have no other type
	case from == "" && to != "None":
		address.unless = "that is the address which the Service was given"
	}
	if fromType == "LoadBalancer" && toType == "LoadBalancer" {
		return []refusal{address, {changes: below(changes, "spec.loadBalancerClass")}}
	}
	return []refusal{address}
}

func claimRefusals(changes []manifest.FieldChange) []refusal {
	sure := refusal{changes: below(changes,
		"spec.accessModes", "spec.selector", "spec.volumeMode", "spec.dataSource", "spec.dataSourceRef")}
	assigned := refusal{unless: "the claim has that value already, or none"}
	for _, change := range below(changes, "spec.storageClassName", "spec.volumeName") {
		if change.Change == values.Added {
			assigned.changes = append(assigned.changes, change)
		} else {
			sure.changes = append(sure.changes, change)
		}
	}
	for _, change := range below(changes, "spec.resources.requests.storage") {
		from, fromErr := resource.ParseQuantity(fmt.Sprint(change.From))
		to, toErr := resource.ParseQuantity(fmt.Sprint(change.To))
		if fromErr == nil && toErr == nil && to.Cmp(from) < 0 {
			sure.changes = append(sure.changes, change)
		}
	}
	return []refusal{sure, assigned}
}

// storedVersionRefusal finds a definition that drops the version in which its objects are stored.
func storedVersionRefusal(changes []manifest.FieldChange) refusal {
	var r refusal
	for _, change := range below(changes, "spec.versions") {
		if version, _ := change.From.(map[string]any); change.Change == values.Removed && version["storage"] == true {
			r.changes = append(r.changes, change)
		}
	}
	return r
}
