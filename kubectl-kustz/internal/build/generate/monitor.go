package generate

import (
	"maps"
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// serviceMonitor is the part of the Prometheus Operator's type that the format can say, which spares us its module.
type serviceMonitor struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []endpoint           `json:"endpoints"`
	} `json:"spec"`
}

type endpoint struct {
	Port          string `json:"port"`
	Path          string `json:"path,omitempty"`
	Scheme        string `json:"scheme,omitempty"`
	Interval      string `json:"interval,omitempty"`
	ScrapeTimeout string `json:"scrapeTimeout,omitempty"`
}

func (g *generator) serviceMonitor() {
	s := g.spec.ServiceMonitor
	if !s.Given() {
		return
	}
	monitor := &serviceMonitor{}
	var origins *Origins
	monitor.ObjectMeta, origins = g.meta("ServiceMonitor", g.name, s.Place)
	maps.Copy(monitor.Labels, g.labels(s.Labels))
	origins.noteEach(s.Labels, "metadata", "labels")
	origins.in("spec", "endpoints", manifest.Position(0)).noteTree(s.Node)
	monitor.Spec.Selector.MatchLabels = g.selector
	for _, key := range lists.Keys(g.selector) {
		label, isSet := g.spec.Service.ServiceLabels[key]
		if !isSet {
			label, isSet = g.spec.ObjectLabels[key]
		}
		if isSet && (!label.Given() || label.Value != g.selector[key]) {
			g.findings.Add(label.Errorf("label", "the ServiceMonitor finds the Service by the label %s", key).
				Fix("keep it on the Service, with %s: %s under service.serviceLabels", key, g.selector[key]))
		}
	}
	if g.hasSecondService() {
		monitor.Spec.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{
			{Key: headlessLabel, Operator: metav1.LabelSelectorOpDoesNotExist},
		}
	}
	monitor.Spec.Endpoints = []endpoint{{
		Port:          g.scrapedPort(s),
		Path:          s.Path.Value,
		Scheme:        s.Scheme.Value,
		Interval:      s.Interval.Value,
		ScrapeTimeout: s.ScrapeTimeout.Value,
	}}
	// The operator passes over such a monitor, and nothing is scraped.
	if interval := g.duration(s.Interval); g.duration(s.ScrapeTimeout) > interval && interval > 0 {
		g.findings.Add(s.ScrapeTimeout.Errorf("value", "scrapeTimeout is longer than the interval").Fix("shorten it"))
	}
	g.emit("ServiceMonitor", monitor)
}

// scrapedPort returns the name of a port of the Service, which is all that a monitor goes by.
func (g *generator) scrapedPort(s spec.ServiceMonitor) string {
	if port, ok := g.servicePortOf(s.Port.Value); ok {
		return g.portName(port)
	}
	if s.Port.Given() {
		g.errorUnlessPatched("Service", g.name,
			s.Port.Errorf("missing-port", "the Service %s has no port %s", g.name, s.Port.Value).
				Fix("add it to ports; a ServiceMonitor does not see containerPorts"))
		return s.Port.Value
	}
	if port, ok := g.servicePortOf("metrics"); ok {
		return port.Name
	}
	if g.ports == nil || portNamed(g.podPorts, "metrics") >= 0 {
		g.findings.Add(s.Errorf("missing-port", "the Service has no port for metrics").
			Fix("add metrics=9090 to service.ports, say; a ServiceMonitor does not see containerPorts"))
		return ""
	}
	return g.portName(g.ports[0])
}

var prometheusDuration = regexp.MustCompile(`^(?:0|(?:\d+y)?(?:\d+w)?(?:\d+d)?(?:\d+h)?(?:\d+m)?(?:\d+s)?(?:\d+ms)?)$`)

// duration checks one of Prometheus' durations. It is 0 for one that is left out, or that counts in days.
func (g *generator) duration(text spec.Text) time.Duration {
	if !prometheusDuration.MatchString(text.Value) {
		g.findings.Add(text.Errorf("value", "%q is not a duration", text.Value).Fix("give it a unit, as in 30s or 1m"))
	}
	duration, _ := time.ParseDuration(text.Value)
	return duration
}
