package generate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// container makes what all containers have. The one that owns the pod has given it its security context.
func (p *pod) container(c spec.Process, origins *Origins, ownsPod bool) corev1.Container {
	p.g.checkImage(c.Image)
	origins.note(c.Image.Place, "image")
	origins.note(c.Image.Place, "imagePullPolicy").note(c.ImagePullPolicy.Place) // its default follows the tag
	origins.in("command").noteTree(c.Below("command").Node)
	origins.in("args").noteTree(c.Below("args").Node)
	container := corev1.Container{
		Name:            c.Name.Value,
		Image:           c.Image.Value,
		ImagePullPolicy: corev1.PullPolicy(c.ImagePullPolicy.Value),
		Command:         spec.Strings(c.Command),
		Args:            spec.Strings(c.Args),
		Resources:       p.g.resources(c.Resources, origins.in("resources")),
		SecurityContext: p.containerSecurity(c.SecurityContext, ownsPod, origins.in("securityContext")),
		Lifecycle:       p.g.lifecycle(c.Lifecycle, origins.in("lifecycle")),
	}
	layers := []spec.Process{c}
	if ownsPod {
		layers = slices.Concat(p.workload.inherits, layers)
	}
	variables := p.g.addVariables(&container, layers, origins)
	switch {
	case p.workload.isService:
		p.g.Containers = append(p.g.Containers, variables)
	case ownsPod: // the others are the service's, and are listed there
		variables.Name = p.workload.name // its own name may also be a sidecar's
		p.g.Containers = append(p.g.Containers, variables)
	}
	p.addMounts(&container, layers, origins)
	return container
}

// addListener adds the ports and the probes of a container that keeps running.
func (p *pod) addListener(container *corev1.Container, c spec.Container, origins *Origins) {
	p.addPorts(container, c, origins)
	p.addProbes(container, c.Probes, origins)
	if p.workload.isService {
		p.g.podPorts = append(p.g.podPorts, container.Ports...)
	}
}

func (p *pod) initContainer(c spec.InitContainer, origins *Origins) corev1.Container {
	container := p.container(c.Process, origins, false)
	origins.note(c.RestartPolicy.Place, "restartPolicy")
	if c.RestartPolicy.Given() {
		container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		p.addListener(&container, c.Container, origins)
		return container
	}
	for _, name := range []string{"ports", "containerPorts", "probes", "lifecycle"} {
		if field := c.Below(name); field.Given() {
			p.g.findings.Add(field.Errorf("sidecar", "an init container that runs to its end takes no %s", name).
				Fix("remove that, or make it a native sidecar with restartPolicy: Always"))
		}
	}
	return container
}

func (g *generator) resources(texts map[string]spec.Text, origins *Origins) corev1.ResourceRequirements {
	all := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	origins.noteEach(texts)
	origins.noteEach(texts, "requests")
	origins.noteEach(texts, "limits")
	for _, name := range spec.Names(texts) {
		text := texts[name]
		request, limit, err := grammar.ParseAmounts(text.Value)
		if !g.ok(text.Place, "quantity", err) {
			continue
		}
		g.checkResource(name, text, request, limit)
		if strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) && !texts["cpu"].Given() &&
			!texts["memory"].Given() {
			g.findings.Add(text.Errorf("resource", "%s needs cpu or memory beside it", name).Fix("add one of them"))
		}
		if request != nil {
			all.Requests[corev1.ResourceName(name)] = *request
		}
		if limit != nil {
			all.Limits[corev1.ResourceName(name)] = *limit
		}
	}
	return all
}

func (g *generator) checkResource(name string, text spec.Text, request, limit *resource.Quantity) {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	switch {
	case slices.Contains(standard, name):
		if name != "cpu" && (strings.HasSuffix(text.Value, "m") || strings.Contains(text.Value, "m/")) {
			g.findings.Add(text.Warnf("quantity", "m means thousandths of a byte here").Fix("did you mean Mi?"))
		}
	case content.IsLabelKey(name) != nil ||
		!strings.Contains(name, "/") && !strings.HasPrefix(name, corev1.ResourceHugePagesPrefix):
		g.findings.Add(text.Errorf("resource", "%s is not a resource", name).
			Fix("use cpu, memory, ephemeral-storage, or a name such as example.com/gpu").Suggest(name, standard))
	case limit == nil || request != nil && !request.Equal(*limit) || limit.MilliValue()%1000 != 0:
		g.findings.Add(text.Errorf("quantity", "%s takes one whole number, as both request and limit", name).
			Fix("write 1, say"))
	}
}
