package generate

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/kube/manifest"
)

type route struct {
	grammar.Route
	at spec.Place
}

// routes parses rules, and gives each its Service and port.
func (g *generator) routes(rules []spec.Text) []route {
	var routes []route
	for _, text := range rules {
		parsed, err := grammar.ParseRoute(text.Value)
		if !g.ok(text.Place, "route", err) {
			continue
		}
		r := route{parsed, text.Place}
		g.warnOfLeadingDigit(text.Place, r.Service)
		if r.Service == "" && g.ports == nil && len(g.spec.Service.Ports) == 0 {
			g.findings.Add(text.Errorf("missing-port", "the app has no ports, and so no Service to route to").
				Fix("add service.ports, or name a Service with ?svc=NAME:PORT"))
		}
		r.Service = cmp.Or(r.Service, g.name)
		if r.Service == g.name && g.ports != nil {
			r.Port = g.ownPort(r)
		} else if oneTypoApart(r.Service, g.name) && !g.inResources("Service", r.Service) {
			g.findings.Add(text.Warnf("near-name", "this file makes no Service %s", r.Service).
				Fix("did you mean %s?", g.name))
		}
		r.Port = cmp.Or(r.Port, intstr.FromInt32(80))
		routes = append(routes, r)
	}
	return routes
}

// ownPort checks the route's port on the app's Service. Without one it is 80, or else the first. HTTP needs TCP.
func (g *generator) ownPort(r route) intstr.IntOrString {
	var numbers []string
	var usual int32
	for _, port := range g.ports {
		if port.Protocol != corev1.ProtocolTCP {
			continue
		}
		if port.Port.Port == r.Port.IntVal || g.portName(port) == r.Port.StrVal {
			return r.Port
		}
		numbers = append(numbers, strconv.Itoa(int(port.Port.Port)))
		if usual == 0 || port.Port.Port == 80 {
			usual = port.Port.Port
		}
	}
	switch {
	case usual == 0:
		g.errorUnlessPatched("Service", g.name, r.at.Errorf("missing-port", "the Service %s has no TCP port", g.name).
			Fix("add one to service.ports"))
	case r.Port != intstr.IntOrString{}:
		g.errorUnlessPatched("Service", g.name,
			r.at.Errorf("missing-port", "the Service %s has no port %s", g.name, r.Port.String()).
				Fix("route to the Service's port, not the container's: %s", strings.Join(numbers, ", ")))
	}
	return cmp.Or(r.Port, intstr.FromInt32(usual))
}

func (g *generator) ingress() {
	s := g.spec.Ingress
	if len(s.Rules) == 0 {
		return
	}
	meta, origins := g.meta("Ingress", g.name, s.Place)
	meta.Annotations = g.annotations(s.Annotations)
	origins.noteEach(s.Annotations, "metadata", "annotations")
	origins = origins.note(s.Below("rules"), "spec")
	origins.note(s.ClassName.Place, "ingressClassName")
	ingress := &networkingv1.Ingress{ObjectMeta: meta}
	if s.ClassName.Value != "" && g.ok(s.ClassName.Place, "name", grammar.ObjectName(s.ClassName.Value)) {
		ingress.Spec.IngressClassName = &s.ClassName.Value
		if old, ok := s.Annotations["kubernetes.io/ingress.class"]; ok && old.Value != s.ClassName.Value {
			g.findings.Add(old.Errorf("route", "this annotation names another class than className").
				Fix("remove the annotation"))
		}
	}
	routes := g.routes(s.Rules)
	for i, r := range routes {
		ingress.Spec.Rules = append(ingress.Spec.Rules, ingressRule(r.Route))
		origins.note(r.at, "rules", manifest.Position(i))
		tls := networkingv1.IngressTLS{SecretName: r.TLS, Hosts: strings.Fields(r.Host)}
		switch {
		case r.TLS != "" && !slices.ContainsFunc(ingress.Spec.TLS, func(old networkingv1.IngressTLS) bool {
			return reflect.DeepEqual(old, tls)
		}):
			origins.note(r.at, "tls", manifest.Position(len(ingress.Spec.TLS)))
			ingress.Spec.TLS = append(ingress.Spec.TLS, tls)
			g.checkReference(reference{r.at, inputs.Secret, r.TLS, corev1.TLSCertKey, false})
		case r.HTTPS && !slices.ContainsFunc(routes, func(other route) bool {
			return other.Host == r.Host && other.TLS != ""
		}):
			g.findings.Add(r.at.Warnf("route", "https:// does nothing without a certificate").
				Fix("add ?tls=SECRET, or write http://"))
		}
	}
	g.emit("Ingress", ingress)
}

func ingressRule(r grammar.Route) networkingv1.IngressRule {
	path := networkingv1.HTTPIngressPath{Path: r.Path, PathType: new(networkingv1.PathTypeExact)}
	if r.Prefix {
		path.PathType = new(networkingv1.PathTypePrefix)
	}
	path.Backend.Service = &networkingv1.IngressServiceBackend{
		Name: r.Service, Port: networkingv1.ServiceBackendPort{Number: r.Port.IntVal, Name: r.Port.StrVal},
	}
	rule := networkingv1.IngressRule{Host: r.Host}
	rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{path}}
	return rule
}
