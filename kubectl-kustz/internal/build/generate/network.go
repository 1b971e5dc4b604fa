package generate

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// networkPolicy makes one rule for each run of callers that may reach the same ports.
func (g *generator) networkPolicy() {
	s := g.spec.NetworkPolicy
	if !s.Given() {
		return
	}
	if !s.Below("from").Given() {
		g.findings.Add(s.Errorf("required", "networkPolicy.from is missing").
			Fix("list who may call, or write from: [] to let nobody in"))
	}
	meta, origins := g.meta("NetworkPolicy", g.name, s.Place)
	origins = origins.note(s.Below("from"), "spec", "ingress")
	var rules []networkingv1.NetworkPolicyIngressRule
	for _, text := range s.From {
		caller, err := grammar.ParseCaller(text.Value)
		if !g.ok(text.Place, "caller", err) {
			continue
		}
		ports := g.policyPorts(caller.Port, text.Place)
		if rules == nil || !reflect.DeepEqual(rules[len(rules)-1].Ports, ports) {
			origins.note(text.Place, position(rules))
			rules = append(rules, networkingv1.NetworkPolicyIngressRule{Ports: ports})
		}
		earlier, rule := rules[:len(rules)-1], &rules[len(rules)-1]
		origins.note(text.Place, position(earlier), "from", position(rule.From))
		rule.From = append(rule.From, peer(caller))
	}
	g.emit("NetworkPolicy", &networkingv1.NetworkPolicy{ObjectMeta: meta, Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: g.selector},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress:     rules,
	}})
}

func peer(caller grammar.Caller) networkingv1.NetworkPolicyPeer {
	var peer networkingv1.NetworkPolicyPeer
	switch {
	case caller.CIDR != "":
		peer.IPBlock = &networkingv1.IPBlock{CIDR: caller.CIDR}
	case caller.Label != "":
		peer.PodSelector = &metav1.LabelSelector{MatchLabels: map[string]string{caller.Label: caller.Value}}
	case caller.Namespace == "":
		peer.PodSelector = &metav1.LabelSelector{}
	}
	if caller.Namespace == grammar.Any {
		peer.NamespaceSelector = &metav1.LabelSelector{}
	} else if caller.Namespace != "" {
		name := map[string]string{corev1.LabelMetadataName: caller.Namespace}
		peer.NamespaceSelector = &metav1.LabelSelector{MatchLabels: name}
	}
	return peer
}

// policyPorts returns the pods' ports behind a port of the Service, because a policy knows only those.
// A port that the Service lacks is a container's own.
func (g *generator) policyPorts(wanted intstr.IntOrString, at spec.Place) []networkingv1.NetworkPolicyPort {
	if wanted == (intstr.IntOrString{}) {
		return nil
	}
	var ports []networkingv1.NetworkPolicyPort
	for _, port := range g.ports {
		if port.Port.Port == wanted.IntVal || g.portName(port) == wanted.StrVal {
			ports = append(ports, networkingv1.NetworkPolicyPort{Protocol: &port.Protocol, Port: &port.Target})
		}
	}
	if ports != nil {
		return ports
	}
	i := slices.IndexFunc(g.podPorts, func(port corev1.ContainerPort) bool {
		return port.ContainerPort == wanted.IntVal || port.Name != "" && port.Name == wanted.StrVal
	})
	if i >= 0 {
		return []networkingv1.NetworkPolicyPort{{Protocol: &g.podPorts[i].Protocol, Port: &wanted}}
	}
	g.errorUnlessPatched(g.serviceKind(), g.name,
		at.Errorf("missing-port", "neither the Service nor a container has the port %s", wanted.String()).
			Fix("name one of ports or containerPorts, or leave it out to allow every port"))
	return []networkingv1.NetworkPolicyPort{{Protocol: new(corev1.ProtocolTCP), Port: &wanted}}
}
