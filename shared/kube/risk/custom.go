package risk

import (
	"regexp"
	"slices"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

var (
	// storeKind matches the last word of a kind, so that Cluster counts and ClusterIssuer does not.
	storeKind = regexp.MustCompile(`(?i)(cluster|database|db|instance|bucket|table|keyspace|dataset|topic|queue|` +
		`stream|volume|disk|filesystem|objectstore|bucketclaim|volumesnapshot|` +
		`postgres|sql|redis|valkey|kafka|elasticsearch)$`)
	// plainKind matches the kinds that speak of other objects' storage, or only sound like a store.
	plainKind    = regexp.MustCompile(`(Policy|Rule|Class|Template|Constraint|RouteTable|Upstream)$`)
	storageField = regexp.MustCompile(`(?i)^(storage(Spec|Size|GB|Class|ClassName)?|allocatedStorage|diskSize\w*|` +
		`persistence|(data)?volumeClaim(Templates?|Spec)|dataVolumeTemplates)$`)
)

// mayHoldData judges a custom resource by what it shows: a kind that names a store, storage in its spec,
// or a mark by which someone has tried to keep it.
func mayHoldData(object manifest.Object) bool {
	id := object.ID()
	switch {
	case scheme.Scheme.IsGroupRegistered(id.Group) || plainKind.MatchString(id.Kind):
		return false
	case storeKind.MatchString(id.Kind) || deploy.KeepMark(object) != "":
		return true
	}
	return asksForStorage(object["spec"])
}

func asksForStorage(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, asksForStorage)
	case map[string]any:
		for name, field := range value {
			settings, _ := field.(map[string]any)
			if name == "ephemeral" || settings["enabled"] == false {
				continue
			}
			if storageField.MatchString(name) || asksForStorage(field) {
				return true
			}
		}
	}
	return false
}
