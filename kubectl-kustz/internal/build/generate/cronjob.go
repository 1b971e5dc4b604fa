package generate

import (
	"regexp"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// maxCronJobName leaves room for the suffix of a Job's name.
const maxCronJobName = 52

// Only a wrong form is an error: which zones exist is for the API server's own list to say.
var timeZoneName = regexp.MustCompile(`^[A-Z][\w+-]*(?:/[A-Z][\w+-]*)*$`)

func (g *generator) cronJob(job spec.CronJob) *workload {
	w := g.companion("CronJob", job.Companion, "jobTemplate", "spec", "template")
	jobOrigins := w.specOrigins.in("jobTemplate", "spec")
	run := g.runOnce(w, job.Attempts, corev1.RestartPolicyOnFailure, jobOrigins)
	run.TTLSecondsAfterFinished = optional(job.TTLSecondsAfterFinished)
	jobOrigins.note(job.TTLSecondsAfterFinished.Place, "ttlSecondsAfterFinished")

	if g.ok(job.Name.Place, "name", grammar.ShortName(job.Name.Value)) && len(w.name) > maxCronJobName {
		g.findings.Add(job.Name.Errorf("name", "the CronJob's name %s is over the limit of %d characters", w.name,
			maxCronJobName).
			Fix("shorten it"))
	}
	if g.require(job.Schedule, `add one, such as "0 3 * * *"`) {
		g.ok(job.Schedule.Place, "schedule", grammar.CheckSchedule(job.Schedule.Value))
	}
	for _, field := range []string{
		"schedule", "timeZone", "concurrencyPolicy", "suspend", "startingDeadlineSeconds",
		"successfulJobsHistoryLimit", "failedJobsHistoryLimit",
	} {
		w.specOrigins.note(job.Below(field), field)
	}
	object := &batchv1.CronJob{ObjectMeta: w.meta, Spec: batchv1.CronJobSpec{
		Schedule:                   job.Schedule.Value,
		TimeZone:                   g.timeZone(job.TimeZone),
		ConcurrencyPolicy:          batchv1.ConcurrencyPolicy(job.ConcurrencyPolicy.Value),
		Suspend:                    optional(job.Suspend),
		StartingDeadlineSeconds:    seconds(job.StartingDeadlineSeconds),
		SuccessfulJobsHistoryLimit: optional(job.SuccessfulJobsHistoryLimit),
		FailedJobsHistoryLimit:     optional(job.FailedJobsHistoryLimit),
		JobTemplate:                batchv1.JobTemplateSpec{Spec: run},
	}}
	w.object, w.templateField = object, &object.Spec.JobTemplate.Spec.Template
	return w
}

func (g *generator) timeZone(zone spec.Text) *string {
	if !zone.Given() {
		return nil
	}
	if !timeZoneName.MatchString(zone.Value) || zone.Value == "Local" {
		g.findings.Add(zone.Errorf("schedule", "%q is not a time zone", zone.Value).
			Fix("write a name such as Europe/Paris or Etc/UTC"))
	} else if _, err := time.LoadLocation(zone.Value); err != nil {
		g.findings.Add(zone.Warnf("schedule", "the time zone %s is not known here", zone.Value).
			Fix("check its spelling"))
	}
	return &zone.Value
}
