package generate

import (
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// pod is a pod in the making.
type pod struct {
	corev1.PodSpec
	g        *generator
	workload *workload
	origins  *Origins
	// volumes holds the first mount of each volume, by the volume's name.
	volumes map[string]mount
}

// newPod starts a pod with the fields that all of the app's pods share.
func (g *generator) newPod(w *workload) *pod {
	s := w.pod
	origins := w.templateOrigins.in("spec")
	p := &pod{PodSpec: w.template.Spec, g: g, workload: w, origins: origins, volumes: map[string]mount{}}
	p.ServiceAccountName = g.optionalName(s.ServiceAccount)
	p.PriorityClassName = g.optionalName(s.PriorityClassName)
	p.TerminationGracePeriodSeconds = seconds(s.GracePeriodSeconds)
	p.NodeSelector = g.labels(s.NodeSelector)
	p.Tolerations = g.tolerations(s.Tolerations)
	p.Affinity = s.Affinity.Value
	for _, secret := range s.ImagePullSecrets {
		if g.ok(secret.Place, "name", grammar.ObjectName(secret.Value)) {
			g.checkReference(reference{at: secret.Place, kind: "Secret", name: secret.Value})
		}
		p.ImagePullSecrets = append(p.ImagePullSecrets, corev1.LocalObjectReference{Name: secret.Value})
		origins.note(w.loginsAt, "imagePullSecrets").note(secret.Place, secret.Value)
	}
	origins.note(s.ServiceAccount.Place, "serviceAccountName")
	origins.note(s.ServiceAccount.Place, "serviceAccount") // the API server's copy of it
	origins.note(s.PriorityClassName.Place, "priorityClassName")
	origins.note(s.GracePeriodSeconds.Place, "terminationGracePeriodSeconds")
	origins.noteEach(s.NodeSelector, "nodeSelector")
	origins.in("tolerations").noteTree(s.Tolerations.Node)
	origins.in("affinity").noteTree(s.Affinity.Node)
	p.addPodSecurity(w.containers[0].SecurityContext)
	p.addDNS(g.spec.DNS)
	p.checkGracePeriod()
	if w.isService {
		for _, m := range g.podClaims {
			p.volumes[m.templateName()] = m
		}
	}
	return p
}

// optionalName checks the name of another object, if one is given.
func (g *generator) optionalName(name spec.Text) string {
	if name.Value != "" {
		g.ok(name.Place, "name", grammar.ObjectName(name.Value))
	}
	return name.Value
}

func (p *pod) addDNS(dns spec.DNS) {
	config := &corev1.PodDNSConfig{
		Nameservers: spec.Strings(dns.Config.Nameservers),
		Searches:    spec.Strings(dns.Config.Searches),
	}
	for i, server := range dns.Config.Nameservers {
		address, err := netip.ParseAddr(server.Value)
		if err != nil || address.Zone() != "" || address.Is4In6() || i >= 3 {
			p.g.findings.Add(server.Errorf("dns", "nameservers takes up to three IP addresses").
				Fix("correct or remove this one"))
		}
	}
	for i, domain := range dns.Config.Searches {
		if domain.Value != "." &&
			validation.IsDNS1123SubdomainWithUnderscore(strings.TrimSuffix(domain.Value, ".")) != nil || i >= 32 {
			p.g.findings.Add(domain.Errorf("dns", "searches takes up to 32 domain names, in lower case").
				Fix("correct or remove this one"))
		}
	}
	for _, text := range dns.Config.Options {
		name, value, hasValue := strings.Cut(text.Value, ":")
		option := corev1.PodDNSConfigOption{Name: name}
		if hasValue {
			option.Value = &value
		}
		config.Options = append(config.Options, option)
		if name == "" {
			p.g.findings.Add(text.Errorf("dns", "the option has no name").
				Fix("write NAME or NAME:VALUE, as in ndots:2"))
		}
	}
	if len(config.Nameservers)+len(config.Searches)+len(config.Options) > 0 {
		p.DNSConfig = config
	}
	p.DNSPolicy = corev1.DNSPolicy(dns.Policy.Value)
	switch {
	case p.DNSPolicy == "" && config.Nameservers != nil:
		p.DNSPolicy = corev1.DNSNone
	case p.DNSPolicy == corev1.DNSNone && config.Nameservers == nil:
		p.g.findings.Add(dns.Policy.Errorf("dns", "the policy None needs nameservers").
			Fix("add dns.config.nameservers"))
	}
	p.origins.in("dnsConfig").noteTree(dns.Config.Node)
	p.origins.note(dns.Place, "dnsPolicy").note(dns.Policy.Place)
}
