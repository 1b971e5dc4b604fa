package generate

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/shared/lists"
)

const volumeClaim = "PersistentVolumeClaim"

// heldKinds lists the kinds under resources that wait for the jobs: workloads, and what fails without them.
// Argo CD ends a wave only when all in it is healthy, and a claim may be bound only when a pod uses it.
func heldKinds() []string {
	return []string{
		deployment, statefulSet, daemonSet, "ReplicaSet", "Pod", "Job", "CronJob", "Rollout",
		"HorizontalPodAutoscaler", "ScaledObject", "PodDisruptionBudget", "Ingress", "HTTPRoute",
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", volumeClaim,
	}
}

// orderRollout puts all but the config into a wave after the jobs that run first.
func (g *generator) orderRollout() {
	if !g.Ordered {
		return
	}
	for _, key := range []string{waves.Annotation, waves.HookAnnotation} {
		if text := g.spec.Annotations[key]; text.Given() {
			g.findings.Add(text.Errorf("job-order", "%s on every object would undo the order of the jobs", key).
				Fix("remove it; to order whole apps, put it on the Argo CD Application"))
		}
	}
	// A Service waits too, because its new ports may not fit the old pods.
	for _, kind := range append(heldKinds(), "Service", "NetworkPolicy", "ServiceMonitor") {
		for _, object := range g.objects[kind] {
			name := object.Text("metadata", "name")
			if waves.Of(object) != 0 {
				continue
			}
			wave := waves.Rollout
			if kind == volumeClaim && g.claimWaves[name] != 0 {
				wave = g.claimWaves[name]
			}
			// It cannot fail on an object that was made from a Go type.
			_ = unstructured.SetNestedField(object, strconv.Itoa(wave), "metadata", "annotations", waves.Annotation)
			g.originsOf(kind, name).note(g.spec.Below("jobs"), "metadata", "annotations", waves.Annotation)
		}
	}
	g.orderResources()
}

// orderResources has kustomize do the same for resources. One that has a wave of its own keeps it.
func (g *generator) orderResources() {
	if len(g.inputs.Resources) == 0 {
		return
	}
	for _, name := range lists.Keys(g.claimWaves) {
		if g.inResources(volumeClaim, name) {
			g.addWaveTransformer(volumeClaim, regexp.QuoteMeta(name), g.claimWaves[name])
		}
	}
	g.addWaveTransformer(strings.Join(heldKinds(), "|"), ".*", waves.Rollout)
}

func (g *generator) addWaveTransformer(kinds, names string, wave int) {
	g.Transformers = append(g.Transformers, fmt.Sprintf(`apiVersion: builtin
kind: PatchTransformer
metadata: {name: wave-%[1]d}
target:
  kind: %[2]s
  name: '%[3]s'
  annotationSelector: '!%[4]s'
patch: |
  kind: any
  metadata: {name: any, annotations: {%[4]s: "%[5]d"}}
`, len(g.Transformers), kinds, names, waves.Annotation, wave))
}
