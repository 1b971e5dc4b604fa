package generate

import (
	"maps"
	"regexp"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/grammar"
	"kustz-valtrace/kubectl-kustz/internal/spec"
)

// maxCronJobName leaves room for the suffix of a Job's name.
const maxCronJobName = 52

// Only a wrong form is an error: which zones exist is for the API server's own list to say.
var timeZone = regexp.MustCompile(`^[A-Z][\w+-]*(?:/[A-Z][\w+-]*)*$`)

func (g *generator) cronJobs() {
	for _, job := range g.spec.CronJobs {
		name := g.name + "-" + job.Name.Value
		if g.ok(job.Name.Place, "name", grammar.ShortName(job.Name.Value)) && len(name) > maxCronJobName {
			g.findings.Add(job.Name.Errorf("name", "the CronJob's name %s is over the limit of %d characters", name, maxCronJobName).Fix("shorten it"))
		}
		if g.require(job.Schedule, `add one, such as "0 3 * * *"`) {
			g.ok(job.Schedule.Place, "schedule", grammar.CheckSchedule(job.Schedule.Value))
		}
		meta, origins := g.meta("CronJob", name, job.Place)
		origins = origins.in("spec")
		for _, field := range []string{"schedule", "timeZone", "concurrencyPolicy", "suspend"} {
			origins.note(job.Below(field), field)
		}
		cron := &batchv1.CronJob{ObjectMeta: meta}
		cron.Spec.Schedule, cron.Spec.ConcurrencyPolicy = job.Schedule.Value, batchv1.ConcurrencyPolicy(job.ConcurrencyPolicy.Value)
		if zone := job.TimeZone; zone.Given() {
			if cron.Spec.TimeZone = &zone.Value; !timeZone.MatchString(zone.Value) || zone.Value == "Local" {
				g.findings.Add(zone.Errorf("schedule", "%q is not a time zone", zone.Value).Fix("write a name such as Europe/Paris or Etc/UTC"))
			} else if _, err := time.LoadLocation(zone.Value); err != nil {
				g.findings.Add(zone.Warnf("schedule", "the time zone %s is not known here", zone.Value).Fix("check its spelling"))
			}
		}
		if job.Suspend.Given() {
			cron.Spec.Suspend = &job.Suspend.Value
		}
		template := &cron.Spec.JobTemplate.Spec.Template
		// Labels that the selector does not match keep the Service and the disruption budget off these pods.
		template.Labels = map[string]string{"app": name}
		template.Spec = g.jobPod(job.Process, name, origins.in("jobTemplate", "spec", "template", "spec"))
		emit(g, "cronjob.yml", "batch/v1", "CronJob", cron)
	}
}

func (g *generator) jobPod(job spec.Process, name string, origins *Origins) corev1.PodSpec {
	service := g.spec.Service
	inherits := job.Command == nil && !job.Image.Given() // another image has other programs
	if inherits {
		job.Command = service.Command
	}
	job.Image, job.ImagePullPolicy = either(job.Image, service.Image), either(job.ImagePullPolicy, service.ImagePullPolicy)
	if !job.SecurityContext.Given() {
		job.SecurityContext = service.SecurityContext
	}
	resources := map[string]spec.Text{}
	maps.Copy(resources, service.Resources)
	maps.Copy(resources, job.Resources)
	job.Resources = resources

	p := g.newPod(origins, job.SecurityContext)
	p.RestartPolicy = corev1.RestartPolicyOnFailure
	// Rules about other pods are for spreading the Deployment's own.
	if affinity := service.Affinity.Value; affinity != nil && affinity.NodeAffinity != nil {
		p.Affinity = &corev1.Affinity{NodeAffinity: affinity.NodeAffinity}
	}
	origins = origins.in("containers", job.Name.Value)
	if inherits {
		origins.in("command").noteTree(service.Below("command").Node)
	}
	p.Containers = []corev1.Container{p.container(job, origins, true, service.Process)}
	g.Containers[len(g.Containers)-1].Name = name
	return p.PodSpec
}
