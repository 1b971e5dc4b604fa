// Package waves says in which order the objects of an app with jobs are applied.
//
// The order is written on the objects as Argo CD's sync waves. apply reads it back from there, and Flux selects
// by it, so the three cannot disagree. Config has no wave, which counts as 0.
package waves

import (
	"strconv"

	"kustz-valtrace/shared/kube/manifest"
)

// The annotations that carry the order.
const (
	Annotation     = "argocd.argoproj.io/sync-wave"
	HookAnnotation = "argocd.argoproj.io/hook"
)

// Rollout is the wave of the workloads. Jobs that run before it count from 1, and those after it from the next wave.
const Rollout = 100

// The times at which a job can run.
const (
	Before  = "before"
	After   = "after"
	Anytime = "anytime"
)

// JobAnnotations returns those of a job in a wave. With them, Argo CD and Flux also replace the last deploy's Job.
func JobAnnotations(wave int) map[string]string {
	hook := "Sync" // a PreSync hook would run before its config exists
	if wave > Rollout {
		hook = "PostSync"
	}
	return map[string]string{
		Annotation:                              strconv.Itoa(wave),
		HookAnnotation:                          hook,
		"argocd.argoproj.io/hook-delete-policy": "BeforeHookCreation",
		"kustomize.toolkit.fluxcd.io/force":     "enabled",
	}
}

// Of returns an object's wave. As in Argo CD, one that is no number counts as 0.
func Of(object manifest.Object) int {
	wave, _ := strconv.Atoi(object.Text("metadata", "annotations", Annotation))
	return wave
}

// When tells from its annotations when a Job runs. For any other object it is Anytime.
func When(object manifest.Object) string {
	if id := object.ID(); id.Group != "batch" || id.Kind != "Job" {
		return Anytime
	}
	switch hook := object.Text("metadata", "annotations", HookAnnotation); {
	case hook == "Sync" && Of(object) < Rollout:
		return Before
	case hook == "PostSync" && Of(object) > Rollout:
		return After
	}
	return Anytime
}
