package generate

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// jobs gives each job a wave of its own, so that they run one after the other as they are listed.
func (g *generator) jobs() []*workload {
	var all []*workload
	last := map[string]int{waves.Before: 0, waves.After: waves.Rollout}
	for _, job := range g.spec.Jobs {
		w := g.job(job)
		all = append(all, w)
		when := cmp.Or(job.When.Value, waves.Before)
		if when == waves.Anytime {
			continue
		}
		last[when]++
		w.wave = last[when]
		w.object.SetAnnotations(waves.JobAnnotations(w.wave))
		g.Ordered = true
		g.originsOf(w.kind, w.name).note(job.When.Place, "metadata", "annotations")
		if w.wave == waves.Rollout {
			g.findings.Add(job.Errorf("limit", "the app is over the limit of %d jobs before its rollout",
				waves.Rollout-1).Fix("join some of them"))
		}
	}
	return all
}

func (g *generator) job(job spec.Job) *workload {
	w := g.companion("Job", job.Companion, "template")
	// With Never, the pod of a failed attempt stays, and so does its log.
	object := &batchv1.Job{ObjectMeta: w.meta}
	object.Spec = g.runOnce(w, job.Attempts, corev1.RestartPolicyNever, w.specOrigins)
	w.object, w.templateField = object, &object.Spec.Template
	return w
}

// runOnce returns the spec of a Job, as yet without its pod template.
func (g *generator) runOnce(
	w *workload, attempts spec.Attempts, usual corev1.RestartPolicy, origins *Origins,
) batchv1.JobSpec {
	g.labelPods(w, ownLabel(w))
	w.template.Spec.RestartPolicy = cmp.Or(corev1.RestartPolicy(attempts.RestartPolicy.Value), usual)
	w.templateOrigins.note(attempts.RestartPolicy.Place, "spec", "restartPolicy")
	origins.note(attempts.BackoffLimit.Place, "backoffLimit")
	origins.note(attempts.ActiveDeadlineSeconds.Place, "activeDeadlineSeconds")
	return batchv1.JobSpec{
		BackoffLimit:          optional(attempts.BackoffLimit),
		ActiveDeadlineSeconds: seconds(attempts.ActiveDeadlineSeconds),
	}
}
