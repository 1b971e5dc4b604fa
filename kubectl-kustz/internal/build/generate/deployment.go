package generate

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// The values of service.kind.
const (
	deployment  = "Deployment"
	statefulSet = "StatefulSet"
	daemonSet   = "DaemonSet"
)

func (g *generator) serviceKind() string { return cmp.Or(g.spec.Service.Kind.Value, deployment) }

// serviceWorkload runs the pods that the Service selects: the service's container, with its sidecars.
func (g *generator) serviceWorkload() *workload {
	service := g.spec.Service
	service.Name = g.mainName()
	w := g.newWorkload(g.serviceKind(), g.name, service.Place, "template")
	w.isService = true
	w.containers = append([]spec.Container{service.Container}, g.spec.Sidecars...)
	w.initContainers = g.spec.InitContainers
	w.pod = g.servicePod()
	w.loginsAt = service.Below("imagePullSecrets")
	w.templateOrigins.in("spec", "containers").noteEntries(g.spec.Below("sidecars"))
	w.templateOrigins.in("spec", "initContainers").noteEntries(g.spec.Below("initContainers"))

	w.selector = g.selector
	w.specOrigins.note(g.spec.Name.Place, "selector").note(g.spec.Below("selector"))
	g.keepRunning(w, service.Scaling, g.spec.Selector)
	g.checkFieldsOfKind()
	switch w.kind {
	case statefulSet:
		g.statefulSet(w)
	case daemonSet:
		g.daemonSet(w)
	default:
		g.deployment(w)
	}
	return w
}

func (g *generator) worker(worker spec.Worker) *workload {
	w := g.companion(deployment, worker.Companion, "template")
	w.containers[0].Listener = worker.Listener
	w.selector = g.labels(worker.Selector)
	if w.selector == nil {
		w.selector = ownLabel(w)
	}
	w.specOrigins.note(worker.Below("selector"), "selector")
	g.keepRunning(w, worker.Scaling, worker.Selector)
	g.deployment(w)
	return w
}

// keepRunning gives a workload what those with a selector share.
func (g *generator) keepRunning(w *workload, scaling spec.Scaling, selector map[string]spec.Text) {
	w.scaling = scaling
	w.specOrigins.noteEach(selector, "selector", "matchLabels")
	w.templateOrigins.noteEach(selector, "metadata", "labels")
	g.labelPods(w, w.selector)

	w.meta.Labels = g.relabelled(w.meta.Labels, scaling.WorkloadLabels)
	w.meta.Annotations = g.annotations(scaling.WorkloadAnnotations)
	origins := g.originsOf(w.kind, w.name)
	origins.noteEach(scaling.WorkloadLabels, "metadata", "labels")
	origins.noteEach(scaling.WorkloadAnnotations, "metadata", "annotations")
	w.specOrigins.note(scaling.MinReadySeconds.Place, "minReadySeconds")
	w.specOrigins.note(scaling.RevisionHistoryLimit.Place, "revisionHistoryLimit")

	w.template.Spec.TopologySpreadConstraints = scaling.Spread.Value
	w.templateOrigins.in("spec", "topologySpreadConstraints").noteTree(scaling.Spread.Node)
	for _, spread := range scaling.Spread.Value {
		if spread.MaxSkew < 1 || spread.TopologyKey == "" || spread.WhenUnsatisfiable == "" {
			g.findings.Add(scaling.Spread.Errorf("required",
				"each constraint needs a maxSkew, a topologyKey and whenUnsatisfiable").
				Fix("write maxSkew: 1 and whenUnsatisfiable: ScheduleAnyway, say"))
		}
	}
}

func (g *generator) deployment(w *workload) {
	w.specOrigins.in("strategy").noteTree(w.scaling.Strategy.Node)
	object := &appsv1.Deployment{ObjectMeta: w.meta, Spec: appsv1.DeploymentSpec{
		Replicas: g.replicas(w),
		Selector: &metav1.LabelSelector{MatchLabels: w.selector},
		Strategy: g.strategy(w.scaling.Strategy),

		MinReadySeconds:         w.scaling.MinReadySeconds.Value,
		RevisionHistoryLimit:    optional(w.scaling.RevisionHistoryLimit),
		ProgressDeadlineSeconds: g.progressDeadline(w),
	}}
	w.object, w.templateField = object, &object.Spec.Template
}

// usualProgressDeadline is the API server's default, in seconds.
const usualProgressDeadline = 600

func (g *generator) progressDeadline(w *workload) *int32 {
	deadline, least := w.scaling.ProgressDeadlineSeconds, w.scaling.MinReadySeconds
	w.specOrigins.note(deadline.Place, "progressDeadlineSeconds")
	if either(deadline, spec.Int{Value: usualProgressDeadline}).Value <= least.Value {
		g.findings.Add(either(deadline, least).Errorf("value", "progressDeadlineSeconds must be above minReadySeconds").
			Fix("raise it; Kubernetes' default is %d", usualProgressDeadline))
	}
	return optional(deadline)
}

func (g *generator) replicas(w *workload) *int32 {
	replicas, autoscale := w.scaling.Replicas, w.scaling.Autoscale
	origins := w.specOrigins.in("replicas")
	switch {
	case replicas.Value == spec.External:
		g.externallyScaled[objectName{w.kind, w.name}] = true
		origins.note(replicas.Place)
		return nil
	case autoscale.Given():
		// An environment may well add autoscaling to a base file that has a count.
		if replicas.Given() && (replicas.Origin.Kind == diag.Set || replicas.Origin.Source == autoscale.Origin.Source) {
			g.findings.Add(replicas.Warnf("autoscale", "replicas has no effect, because the autoscaler decides").
				See(autoscale.Origin, "autoscaling is set here").Fix("set %s", autoscale.Replicas.Key))
		}
		origins.note(autoscale.Place)
		return nil
	case replicas.Given():
		origins.note(replicas.Place)
		return new(int32(replicas.Value))
	}
	origins.set(diag.Origin{Kind: diag.Default})
	return new(int32(1))
}

// ScaledExternally reports whether the file leaves a workload's number of pods to someone else.
func (a *App) ScaledExternally(id manifest.ID) bool {
	return a.externallyScaled[objectName{id.Kind, id.Name}]
}
