package generate

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/grammar"
	"kustz-valtrace/kubectl-kustz/internal/spec"
	"kustz-valtrace/shared/diag"
)

func (g *generator) deployment() {
	service := g.spec.Service
	meta, origins := g.meta("Deployment", g.name, service.Place)
	origins = origins.in("spec")
	origins.note(g.spec.Name.Place, "selector").note(g.spec.Below("selector")).noteEach(g.spec.Selector, "matchLabels")
	origins.in("strategy").noteTree(service.Strategy.Node)
	emit(g, "deployment.yml", "apps/v1", "Deployment", &appsv1.Deployment{
		ObjectMeta: meta,
		Spec: appsv1.DeploymentSpec{
			Replicas: g.replicas(origins.in("replicas")),
			Selector: &metav1.LabelSelector{MatchLabels: g.selector},
			Strategy: g.strategy(),
			Template: g.template(origins.in("template")),
		},
	})
}

func (g *generator) replicas(origins *Origins) *int32 {
	replicas, autoscale := g.spec.Service.Replicas, g.spec.Service.Autoscale
	switch {
	case autoscale.Given():
		// An environment may well add autoscaling to a base file that has a count.
		if replicas.Given() && (replicas.Origin.Kind == diag.Set || replicas.Origin.Source == autoscale.Origin.Source) {
			g.findings.Add(replicas.Warnf("autoscale", "replicas has no effect, because the autoscaler decides").
				See(autoscale.Origin, "autoscaling is set here").Fix("set service.autoscale.replicas"))
		}
		origins.note(autoscale.Place)
		return nil
	case replicas.Given():
		origins.note(replicas.Place)
		return &replicas.Value
	}
	origins.at = diag.Origin{Kind: diag.Default}
	return new(int32(1))
}

func (g *generator) template(origins *Origins) corev1.PodTemplateSpec {
	service := g.spec.Service
	labels := maps.Clone(g.selector)
	maps.Copy(labels, g.extraLabels(service.PodLabels))
	origins.noteEach(g.spec.Selector, "metadata", "labels")
	origins.noteEach(service.PodLabels, "metadata", "labels")
	origins.noteEach(service.PodAnnotations, "metadata", "annotations")

	p := g.newPod(origins.in("spec"), service.SecurityContext)
	p.Affinity, p.TopologySpreadConstraints = service.Affinity.Value, service.Spread.Value
	p.origins.in("topologySpreadConstraints").noteTree(service.Spread.Node)
	for _, spread := range service.Spread.Value {
		if spread.MaxSkew < 1 || spread.TopologyKey == "" || spread.WhenUnsatisfiable == "" {
			g.findings.Add(service.Spread.Errorf("required", "each constraint needs a maxSkew, a topologyKey and whenUnsatisfiable").
				Fix("write maxSkew: 1 and whenUnsatisfiable: ScheduleAnyway, say"))
		}
	}

	service.Name = g.mainName()
	taken := map[string]spec.Place{}
	checked := func(c spec.Process) spec.Process {
		if earlier, ok := taken[c.Name.Value]; ok {
			g.findings.Add(c.Name.Errorf("duplicate-name", "two containers are named %s", c.Name.Value).
				See(earlier.Origin, "the other is here").Fix("rename one of them"))
		} else if c.Name.Value != "" {
			g.ok(c.Name.Place, "name", grammar.ShortName(c.Name.Value))
		}
		taken[c.Name.Value] = c.Name.Place
		return c
	}
	p.origins.in("containers").noteEntries(g.spec.Below("sidecars"))
	p.origins.in("initContainers").noteEntries(g.spec.Below("initContainers"))
	for i, c := range append([]spec.Container{service.Container}, g.spec.Sidecars...) {
		at := p.origins.note(c.Place, "containers", c.Name.Value)
		container := p.container(checked(c.Process), at, i == 0)
		p.addPorts(&container, c, at)
		p.addProbes(&container, c.Probes, at)
		p.Containers = append(p.Containers, container)
	}
	for _, c := range g.spec.InitContainers {
		at := p.origins.note(c.Place, "initContainers").note(c.Place, c.Name.Value)
		p.InitContainers = append(p.InitContainers, p.container(checked(c), at, false))
	}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: g.annotations(service.PodAnnotations)},
		Spec:       p.PodSpec,
	}
}
