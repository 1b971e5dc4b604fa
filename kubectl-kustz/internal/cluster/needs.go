package cluster

import (
	"cmp"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// stage orders objects so that each finds what it needs: config comes before the workloads that read it.
func stage(object manifest.Object) int {
	switch object.Text("kind") {
	case "Namespace", "CustomResourceDefinition":
		return 0
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Pod", "Job", "CronJob":
		return 2
	case "HorizontalPodAutoscaler", "PodDisruptionBudget", "Ingress", "HTTPRoute", "MutatingWebhookConfiguration",
		"ValidatingWebhookConfiguration":
		return 3
	}
	return 1
}

// admittedBy reports whether the server looks at other when it decides whether to take object.
func admittedBy(object, other manifest.Object) bool {
	id, needed := object.ID(), other.ID()
	spec := object.Map("spec")
	isPod := id.Group == "" && id.Kind == "Pod"
	switch needed.Kind {
	case "CustomResourceDefinition":
		return defines(other, id)
	case "Namespace": // its labels choose the Pod Security Standard
		return isPod && needed.Name == id.Namespace
	case "ResourceQuota":
		return id.Kind != needed.Kind && needed.Namespace == id.Namespace
	case "LimitRange":
		return (isPod || id.Kind == "PersistentVolumeClaim") && needed.Namespace == id.Namespace
	case "ServiceAccount":
		account := cmp.Or(spec.Text("serviceAccountName"), spec.Text("serviceAccount"), "default")
		return isPod && needed.Namespace == id.Namespace && needed.Name == account
	case "PriorityClass":
		return isPod && needed.Name == spec.Text("priorityClassName")
	case "RuntimeClass":
		return isPod && needed.Name == spec.Text("runtimeClassName")
	case "StorageClass":
		return id.Kind == "PersistentVolumeClaim" && needed.Name == spec.Text("storageClassName")
	case "Role", "ClusterRole":
		return object.Text("roleRef", "kind") == needed.Kind && object.Text("roleRef", "name") == needed.Name
	}
	return false
}

// resolvedBy reports whether a change to an object of this kind can put an end to a refusal.
func resolvedBy(kind string, err error) bool {
	switch {
	case denied(err):
		return false
	case apierrors.IsNotFound(err):
		return true
	case kind == "CustomResourceDefinition":
		return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
			client.StatusOf(err).Code == http.StatusInternalServerError
	}
	return apierrors.IsForbidden(err)
}

// prerequisite returns an earlier step whose change may cure the server's refusal of s, or nil.
func (p *Plan) prerequisite(s *Step, refusal error) *Step {
	return lists.Find(p.Steps[:slices.Index(p.Steps, s)], func(earlier *Step) bool {
		return resolvedBy(earlier.ID.Kind, refusal) && admittedBy(s.Desired, earlier.Desired) &&
			earlier.action() != Unchanged
	})
}

// postpone leaves the verdict on a step to its write, because a dry run cannot build on another.
func (s *Step) postpone(first *Step) {
	s.Result, s.postponed = s.Desired, true
	s.note = "no dry run: it needs " + first.ID.String() + " first"
	if s.Live != nil {
		merged, _ := s.takeover.merge(s)
		s.Result, _ = merged.(map[string]any)
	}
}

// definedKind returns a kind that one of the app's own CustomResourceDefinitions will serve.
func (p *Plan) definedKind(object manifest.Object) *client.Kind {
	wanted := object.GroupVersionKind()
	serves := func(version manifest.Object) bool {
		return version.Text("name") == wanted.Version && version["served"] == true
	}
	for _, definition := range p.definitions {
		spec := definition.Map("spec")
		if defines(definition, object.ID()) && slices.ContainsFunc(spec.Items("versions"), serves) {
			return &client.Kind{
				Resource:   wanted.GroupVersion().WithResource(spec.Text("names", "plural")),
				Namespaced: spec.Text("scope") == "Namespaced",
			}
		}
	}
	return nil
}
