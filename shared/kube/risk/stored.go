package risk

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// storedChanges lists the fields that the API server will see change. Spelling out a default is no change to it.
func storedChanges(pair manifest.Pair) []manifest.FieldChange {
	if values.Equal(map[string]any(pair.From), map[string]any(pair.To)) {
		return nil
	}
	from, to := manifest.Normalize(pair.From), manifest.Normalize(pair.To)
	return slices.DeleteFunc(manifest.DiffFields(from, to), func(change manifest.FieldChange) bool {
		return change.SameQuantity() || spellsDefault(change, from)
	})
}

// spellsDefault reports whether one side of a change is not set, and the other is what the server fills in.
func spellsDefault(change manifest.FieldChange, from manifest.Object) bool {
	var given any
	switch {
	case change.From == nil || change.From == "":
		given = change.To
	case change.To == nil || change.To == "":
		given = change.From
	default:
		return false
	}
	path := change.Path()
	name, parent := path[len(path)-1].Name, ""
	if len(path) > 1 && !path[len(path)-2].IsItem() {
		parent = path[len(path)-2].Name
	}
	siblings, _ := change.Parent.In(from).(map[string]any)
	switch {
	case name == "imagePullPolicy":
		return given == pullPolicy(manifest.Object(siblings).Text("image"))
	case name == "serviceAccount" && parent == "spec":
		return given == siblings["serviceAccountName"]
	case name == "completions" && siblings["parallelism"] != nil:
		return false
	case (name == "apiVersion" || name == "kind") && len(path) == 4 && path[1].Name == "volumeClaimTemplates":
		return true
	}
	value := defaultOf(parent, name)
	return value != nil && values.Equal(given, value)
}

func pullPolicy(image string) string {
	name, _, pinned := strings.Cut(image[strings.LastIndex(image, "/")+1:], "@")
	_, tag, _ := strings.Cut(name, ":")
	if tag == "latest" || tag == "" && !pinned {
		return "Always"
	}
	return "IfNotPresent"
}

// defaultOf knows the defaults in pod templates and immutable fields. parent is "" at the top and in a list item.
func defaultOf(parent, name string) any {
	if strings.HasSuffix(parent, "Probe") {
		parent = "probe"
	}
	return map[string]any{
		".protocol":                          "TCP",
		".terminationMessagePath":            "/dev/termination-log",
		".terminationMessagePolicy":          "File",
		".type":                              "Opaque",
		".reclaimPolicy":                     "Delete",
		".volumeBindingMode":                 "Immediate",
		".preemptionPolicy":                  "PreemptLowerPriority",
		"spec.dnsPolicy":                     "ClusterFirst",
		"spec.restartPolicy":                 "Always",
		"spec.schedulerName":                 "default-scheduler",
		"spec.terminationGracePeriodSeconds": int64(30),
		"spec.securityContext":               map[string]any{},
		"spec.podManagementPolicy":           "OrderedReady",
		"spec.volumeMode":                    "Filesystem",
		"spec.completions":                   int64(1),
		"spec.completionMode":                "NonIndexed",
		"spec.attachRequired":                true,
		"spec.volumeLifecycleModes":          []any{"Persistent"},
		"probe.timeoutSeconds":               int64(1),
		"probe.periodSeconds":                int64(10),
		"probe.successThreshold":             int64(1),
		"probe.failureThreshold":             int64(3),
		"httpGet.scheme":                     "HTTP",
		"fieldRef.apiVersion":                "v1",
		"configMap.defaultMode":              int64(0o644),
		"secret.defaultMode":                 int64(0o644),
		"projected.defaultMode":              int64(0o644),
		"downwardAPI.defaultMode":            int64(0o644),
		"exactly.allocationMode":             "ExactCount",
		"exactly.count":                      int64(1),
		"roleRef.apiGroup":                   "rbac.authorization.k8s.io",
	}[parent+"."+name]
}

// below selects the changes at or below any of some fields.
func below(changes []manifest.FieldChange, fields ...string) []manifest.FieldChange {
	return slices.DeleteFunc(slices.Clone(changes), func(change manifest.FieldChange) bool {
		return !slices.ContainsFunc(fields, func(field string) bool { return manifest.Within(change.Field, field) })
	})
}

func fieldsOf(changes []manifest.FieldChange) []string {
	return lists.Map(changes, func(change manifest.FieldChange) string { return change.Field })
}
