package generate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/lists"
)

// workload is an object that runs pods. A constructor for each kind describes it, and all take one path from there.
type workload struct {
	kind, name string
	meta       metav1.ObjectMeta
	// specOrigins and templateOrigins are those of its spec, and of the pod template below that.
	specOrigins, templateOrigins *Origins
	// selector picks its pods. It is nil if no other object needs to.
	selector map[string]string

	// template holds what is particular to this kind's pods. The containers and all that pods share are added to it.
	template corev1.PodTemplateSpec
	pod      spec.Pod
	// loginsAt is the place of the pod's imagePullSecrets.
	loginsAt spec.Place
	// The first of containers owns the pod, and gives it its security context.
	containers     []spec.Container
	initContainers []spec.InitContainer
	// inherits holds the containers whose variables and mounts lie under those of the first.
	inherits []spec.Process
	// isService marks the workload that the Service selects.
	isService bool
	// wave is that of a job that runs before or after the rollout, or 0.
	wave int

	scaling spec.Scaling
	// object lacks only its pod template, which goes where templateField points.
	object        metav1.Object
	templateField *corev1.PodTemplateSpec
}

// allContainers lists the containers, and then the init containers.
func (w *workload) allContainers() []spec.Container {
	inits := lists.Map(w.initContainers, func(c spec.InitContainer) spec.Container { return c.Container })
	return slices.Concat(w.containers, inits)
}

// workloads lists all that the app runs.
func (g *generator) workloads() []*workload {
	var service []*workload
	if g.spec.HasService() {
		service = append(service, g.serviceWorkload())
	}
	companions := slices.Concat(lists.Map(g.spec.Workers, g.worker), g.jobs(), lists.Map(g.spec.CronJobs, g.cronJob))
	g.checkCompanions(companions)
	return append(service, companions...)
}

// checkWithoutService refuses what only the service's pods would have.
func (g *generator) checkWithoutService() {
	if g.spec.HasService() {
		return
	}
	keys := []string{"networkPolicy", "serviceMonitor"}
	if len(g.spec.Workers)+len(g.spec.Jobs)+len(g.spec.CronJobs) == 0 { // those may borrow them
		keys = append(keys, "sidecars", "initContainers")
	}
	for _, key := range keys {
		if field := g.spec.Below(key); field.Given() {
			g.findings.Add(field.Errorf("required", "%s is for the service, and the app has none", key).
				Fix("add service, or remove this; if it is inherited, set it to null"))
		}
	}
}

// newWorkload takes the keys that lead from the object's spec to its pod template.
func (g *generator) newWorkload(kind, name string, cause spec.Place, templateKeys ...string) *workload {
	meta, origins := g.meta(kind, name, cause)
	return &workload{
		kind: kind, name: name, meta: meta,
		specOrigins:     origins.in("spec"),
		templateOrigins: origins.in("spec").in(templateKeys...),
	}
}

// addWorkload makes the workload's object, and those that scale and protect it.
func (g *generator) addWorkload(w *workload) {
	g.checkContainerNames(w)
	p := g.newPod(w)
	for i, c := range w.containers {
		origins := p.origins.note(c.Place, "containers", c.Name.Value)
		container := p.container(c.Process, origins, i == 0)
		p.addListener(&container, c, origins)
		p.Containers = append(p.Containers, container)
	}
	for _, c := range w.initContainers {
		origins := p.origins.note(c.Place, "initContainers").note(c.Place, c.Name.Value)
		p.InitContainers = append(p.InitContainers, p.initContainer(c, origins))
	}
	*w.templateField = corev1.PodTemplateSpec{ObjectMeta: w.template.ObjectMeta, Spec: p.PodSpec}
	g.emit(w.kind, w.object)
	g.autoscaler(w)
	g.disruptionBudget(w)
}

// labelPods gives the pods the labels that tell them from others, and those that the file adds.
func (g *generator) labelPods(w *workload, own map[string]string) {
	w.template.Labels = maps.Clone(own)
	maps.Copy(w.template.Labels, g.extraLabels(w.pod.PodLabels, own))
	w.template.Annotations = g.annotations(w.pod.PodAnnotations)
	w.templateOrigins.noteEach(w.pod.PodLabels, "metadata", "labels")
	w.templateOrigins.noteEach(w.pod.PodAnnotations, "metadata", "annotations")
}

// optional returns a field's value for an object, or nil if the file leaves it out.
func optional[T any](field spec.Kube[T]) *T {
	if !field.Given() {
		return nil
	}
	return &field.Value
}

// seconds is optional for the durations that Kubernetes keeps in 64 bits.
func seconds(field spec.Int) *int64 {
	if !field.Given() {
		return nil
	}
	return new(int64(field.Value))
}

func (g *generator) checkContainerNames(w *workload) {
	taken := map[string]spec.Place{}
	for _, c := range w.allContainers() {
		name := c.Name
		if earlier, ok := taken[name.Value]; ok {
			g.findings.Add(name.Errorf("duplicate-name", "two containers are named %s", name.Value).
				See(earlier.Origin, "the other is here").Fix("rename one of them"))
		} else if name.Value != "" {
			g.ok(name.Place, "name", grammar.ShortName(name.Value))
		}
		taken[name.Value] = name.Place
	}
}
