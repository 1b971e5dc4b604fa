package risk

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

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
	all := []refusal{address}
	if pair.From.Text("spec", "clusterIP") != "None" && pair.To.Text("spec", "clusterIP") != "None" {
		for _, field := range []string{"clusterIPs", "ipFamilies"} {
			r := assigned(changes, "spec."+field, first(pair.From, field), first(pair.To, field))
			if r.unless == "" || field == "ipFamilies" && first(pair.To, field) != "IPv4" { // which most clusters give
				all = append(all, r)
			}
		}
	}
	if fromType != "LoadBalancer" || toType != "LoadBalancer" {
		return all
	}
	all = append(all, refusal{changes: below(changes, "spec.loadBalancerClass")})
	port := func(service manifest.Object) string {
		return strings.TrimPrefix(fmt.Sprint(service.Int("spec", "healthCheckNodePort")), "0")
	}
	if pair.From.Text("spec", "externalTrafficPolicy") == "Local" {
		all = append(all, assigned(changes, "spec.healthCheckNodePort", port(pair.From), port(pair.To)))
	}
	return all
}

func claimRefusals(pair manifest.Pair, changes []manifest.FieldChange) []refusal {
	sure := refusal{changes: below(changes,
		"spec.accessModes", "spec.selector", "spec.volumeMode", "spec.dataSource", "spec.dataSourceRef",
		"spec.resources.limits")}
	const betaClass = "volume.beta.kubernetes.io/storage-class"
	old, now := annotation(pair.From, betaClass), annotation(pair.To, betaClass)
	if old != now && (now != "" || old != pair.To.Text("spec", "storageClassName")) {
		sure.changes = append(sure.changes, below(changes, "metadata.annotations")...)
	}
	given := refusal{unless: "the claim has that value already, or none"}
	for _, change := range below(changes, "spec.storageClassName", "spec.volumeName") {
		if old != "" && change.To == old {
			continue // the class moves from the annotation into the field
		}
		if change.Change == values.Added {
			given.changes = append(given.changes, change)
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
	return []refusal{sure, given}
}

func podRefusals(pair manifest.Pair, changes []manifest.FieldChange) []refusal {
	from, to := pair.From.Map("spec"), pair.To.Map("spec")
	mutable := []string{`(initC|c)ontainers\[\d+\]\.image$`}
	if hasAll(to.Items("tolerations"), from.Items("tolerations"), "tolerationSeconds") {
		mutable = append(mutable, "tolerations")
	}
	if hasAll(from.Items("schedulingGates"), to.Items("schedulingGates"), "") {
		mutable = append(mutable, "schedulingGates")
	}
	old, now := from.Int("activeDeadlineSeconds"), to.Int("activeDeadlineSeconds")
	if old == 0 || now > 0 && now <= old {
		mutable = append(mutable, "activeDeadlineSeconds")
	}
	r := refusal{changes: without(below(changes, "spec"), regexp.MustCompile(`^spec\.(`+strings.Join(mutable, "|")+")"))}
	placement := below(r.changes, "spec.nodeSelector", "spec.affinity")
	if len(from.Items("schedulingGates")) > 0 && len(placement) == len(r.changes) {
		r.unless = "the pod still has a scheduling gate, and the change only narrows where it may run"
	}
	return []refusal{r}
}

// hasAll reports whether a list holds each of some items, apart from one of their fields.
func hasAll(list, items []manifest.Object, apartFrom string) bool {
	rest := func(item manifest.Object) map[string]any {
		copied := values.Clone(item)
		delete(copied, apartFrom)
		return copied
	}
	return !slices.ContainsFunc(items, func(item manifest.Object) bool {
		return !slices.ContainsFunc(list, func(other manifest.Object) bool { return values.Equal(rest(item), rest(other)) })
	})
}

// volumeRefusals takes every field of the spec for a part of the volume's source, but for the few that are not.
func volumeRefusals(pair manifest.Pair, changes []manifest.FieldChange) []refusal {
	mutable := regexp.MustCompile(`^spec\.(capacity|accessModes|claimRef|persistentVolumeReclaimPolicy|` +
		`storageClassName|mountOptions|nodeAffinity|volumeAttributesClassName|csi\.controllerExpandSecretRef$)`)
	r := refusal{changes: without(below(changes, "spec"), mutable)}
	r.changes = append(r.changes, onceSet(below(changes, "spec.csi.controllerExpandSecretRef"))...)
	if pair.To.Text("spec", "volumeAttributesClassName") == "" {
		r.changes = append(r.changes, below(changes, "spec.volumeAttributesClassName")...)
	}
	// A label may lose its beta prefix.
	stable := strings.NewReplacer("failure-domain.beta.kubernetes.io/", "topology.kubernetes.io/", "beta.kubernetes.io/",
		"kubernetes.io/")
	old, now := pair.From.Map("spec", "nodeAffinity"), pair.To.Map("spec", "nodeAffinity")
	if len(old) > 0 && stable.Replace(fmt.Sprint(old)) != stable.Replace(fmt.Sprint(now)) {
		r.changes = append(r.changes, below(changes, "spec.nodeAffinity")...)
	}
	return []refusal{r}
}

// assigned is for a field that the server fills in where it is left out, and keeps from then on.
func assigned(changes []manifest.FieldChange, field, from, to string) refusal {
	r := refusal{changes: below(changes, field)}
	switch {
	case to == "" || to == from:
		r.changes = nil
	case from == "":
		r.unless = "that is the value which the Service was given"
	}
	return r
}

// first returns the first item of a list in a spec, or "".
func first(object manifest.Object, field string) string {
	return cmp.Or(object.Texts("spec", field)...)
}
