package risk

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// lifetime is when Kubernetes 1 serves an API, in minor versions. A zero is a bound that is not known.
type lifetime struct {
	introduced, removed int
	// successor is the API version to use in its place, if there is one.
	successor string
}

func (f *finder) unservedAPI(pair manifest.Pair) {
	object, kind := pair.To, pair.To.GroupVersionKind()
	api := lifetimeOf(kind)
	minor, isKnown := minorOf(f.KubeVersion)
	if api.covers(minor) || f.Fallbacks[object.ID()] {
		return
	}
	found := risk{rule: APINotServed, severity: diag.Error, fix: "leave the object out, because the kind is gone"}
	if api.successor != "" {
		found.fix = "use " + api.successor
	}
	found.message = fmt.Sprintf("%s: Kubernetes 1.%d does not serve %s", object.ID(), minor, kind.GroupVersion())
	switch {
	case !isKnown && pair.From.GroupVersionKind() == kind:
		return // the cluster has taken it before
	case !isKnown:
		const message = "%s: Kubernetes has not served %s for this kind since 1.%d"
		found.severity, found.message = diag.Warning, fmt.Sprintf(message, object.ID(), kind.GroupVersion(), api.removed)
	case minor < api.introduced:
		found.message += fmt.Sprintf(" for this kind, which came in 1.%d", api.introduced)
		found.fix = "upgrade the cluster first, or use an older API"
	default:
		found.message += fmt.Sprintf(" for this kind, which went in 1.%d", api.removed)
	}
	f.report(found, f.causes(object, "apiVersion"))
}

func (l lifetime) covers(minor int) bool {
	return minor >= l.introduced && (l.removed == 0 || minor < l.removed)
}

// newestMinor is that of the Kubernetes whose types are linked. They also announce removals that have yet to happen.
const newestMinor = 37

// minorOf takes a cluster whose version is not known for the newest.
func minorOf(kubeVersion string) (minor int, isKnown bool) {
	cluster, err := version.ParseGeneric(kubeVersion)
	if err != nil {
		return newestMinor, false
	}
	return int(cluster.Minor()), true
}

// ServedAPIs lists the built-in API versions of a cluster, alone and with each kind, as templates see them.
func ServedAPIs(kubeVersion string) []string {
	minor, _ := minorOf(kubeVersion)
	apis := []string{"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1/CustomResourceDefinition",
		"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	for kind := range scheme.Scheme.AllKnownTypes() {
		// Each version also has options and events, which have no dates. Nor has what came in 1.0.
		if api := lifetimeOf(kind); (api.introduced > 0 || kind.Version == "v1") && api.covers(minor) {
			apis = append(apis, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	return lists.Unique(apis)
}

// lifetimeOf asks Kubernetes' own types, whose methods also tell the API server what to serve.
func lifetimeOf(kind schema.GroupVersionKind) lifetime {
	typed, err := scheme.Scheme.New(kind)
	if err != nil {
		return unlinked(kind)
	}
	var api lifetime
	if t, ok := typed.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		_, api.introduced = t.APILifecycleIntroduced()
	}
	if t, ok := typed.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, api.removed = t.APILifecycleRemoved()
	}
	stable := schema.GroupVersion{Group: kind.Group, Version: "v1"}
	if t, ok := typed.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); ok {
		stable.Group = t.APILifecycleReplacement().Group
	}
	if scheme.Scheme.Recognizes(stable.WithKind(kind.Kind)) {
		api.successor = stable.String()
	}
	return api
}

// unlinked lists the removed APIs that client-go has no types for.
func unlinked(kind schema.GroupVersionKind) lifetime {
	switch kind.GroupVersion().String() + " " + kind.Kind {
	case "extensions/v1beta1 PodSecurityPolicy":
		return lifetime{removed: 16}
	case "policy/v1beta1 PodSecurityPolicy":
		return lifetime{removed: 25}
	case "apiextensions.k8s.io/v1beta1 CustomResourceDefinition":
		return lifetime{removed: 22, successor: "apiextensions.k8s.io/v1"}
	case "apiregistration.k8s.io/v1beta1 APIService":
		return lifetime{removed: 22, successor: "apiregistration.k8s.io/v1"}
	case "autoscaling/v2beta1 HorizontalPodAutoscaler":
		return lifetime{removed: 25, successor: "autoscaling/v2"}
	case "autoscaling/v2beta2 HorizontalPodAutoscaler":
		return lifetime{removed: 26, successor: "autoscaling/v2"}
	}
	return lifetime{}
}
