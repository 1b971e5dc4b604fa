package generate

import (
	"cmp"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// headlessLabel tells a StatefulSet's second Service from the first, so that a monitor scrapes each pod once.
const headlessLabel = "kustz/headless"

func (g *generator) warnOfLeadingDigit(at spec.Place, service string) {
	if strings.IndexFunc(service, unicode.IsDigit) == 0 {
		g.findings.Add(at.Warnf("name", "a Service's name that starts with a digit needs Kubernetes 1.36").
			Fix("for an older cluster, start it with a letter"))
	}
}

// headlessName names the Service that gives a StatefulSet's pods their host names.
func (g *generator) headlessName() string {
	switch s := g.spec.Service; {
	case s.ServiceName.Given():
		return s.ServiceName.Value
	case s.Headless.Value:
		return g.name
	}
	return g.name + "-headless"
}

func (g *generator) hasSecondService() bool {
	return g.serviceKind() == statefulSet && g.headlessName() != g.name && !g.spec.Service.ServiceName.Given()
}

func (g *generator) service() {
	s := g.spec.Service
	if g.ports == nil && !s.Headless.Value && !g.hasSecondService() {
		return
	}
	if grammar.ObjectName(g.name) == nil && g.ok(g.spec.Name.Place, "name", grammar.ServiceName(g.name)) {
		g.warnOfLeadingDigit(g.spec.Name.Place, g.name)
	}
	if g.ports != nil || s.Headless.Value {
		g.mainService()
	}
	if g.hasSecondService() {
		service, _ := g.newService(g.headlessName(), s.Kind.Place)
		service.Labels[headlessLabel] = "true"
		service.Spec.ClusterIP = corev1.ClusterIPNone
		g.emit("Service", service)
	}
}

// newService starts a Service for the service's pods, with all their exposed ports.
func (g *generator) newService(name string, cause spec.Place) (*corev1.Service, *Origins) {
	meta, origins := g.meta("Service", name, cause)
	service := &corev1.Service{
		ObjectMeta: meta,
		Spec:       corev1.ServiceSpec{Selector: g.selector, Type: corev1.ServiceTypeClusterIP},
	}
	for _, port := range g.ports {
		name := g.portName(port)
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
			Name: name, Protocol: port.Protocol, Port: port.Port.Port, TargetPort: port.Target,
		})
		origins.note(port.at, "spec", "ports", name)
	}
	origins.note(g.spec.Name.Place, "spec", "selector").note(g.spec.Below("selector")).noteEach(g.spec.Selector)
	return service, origins
}

func (g *generator) mainService() {
	s := g.spec.Service
	cause := either(s.Below("ports"), s.Headless.Place)
	if !s.Below("ports").Given() && g.ports != nil {
		cause = g.ports[0].at // a sidecar's
	}
	service, origins := g.newService(g.name, cause)
	service.Labels = g.relabelled(service.Labels, s.ServiceLabels)
	service.Annotations = g.annotations(s.ServiceAnnotations)
	origins.noteEach(s.ServiceLabels, "metadata", "labels")
	origins.noteEach(s.ServiceAnnotations, "metadata", "annotations")
	for i, port := range g.ports {
		if !port.OnNodes {
			continue
		}
		service.Spec.Ports[i].NodePort = port.NodePort
		service.Spec.Type = corev1.ServiceTypeNodePort
		origins.note(port.at, "spec", "type")
		if s.Type.Value == string(corev1.ServiceTypeClusterIP) {
			g.findings.Add(port.at.Errorf("port", "a ClusterIP Service has no node ports").
				See(s.Type.Origin, "the type is set here").Fix("remove the !, or the type"))
		}
	}
	service.Spec.Type = cmp.Or(corev1.ServiceType(s.Type.Value), service.Spec.Type)
	origins.note(s.Type.Place, "spec", "type")
	origins.note(s.Headless.Place, "spec", "clusterIP")
	if s.Headless.Value {
		service.Spec.ClusterIP = corev1.ClusterIPNone
		if service.Spec.Type != corev1.ServiceTypeClusterIP {
			g.findings.Add(s.Headless.Errorf("value", "a %s Service cannot be headless", service.Spec.Type).
				Fix("remove headless, or the type and any ! in the ports"))
		}
	}
	g.emit("Service", service)
}
