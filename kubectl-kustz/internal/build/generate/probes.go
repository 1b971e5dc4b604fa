package generate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

func (p *pod) addProbes(container *corev1.Container, probes spec.Probes, origins *Origins) {
	container.LivenessProbe = p.g.probe(probes.Liveness, container.Ports, origins.in("livenessProbe"))
	container.ReadinessProbe = p.g.probe(probes.Readiness, container.Ports, origins.in("readinessProbe"))
	container.StartupProbe = p.g.probe(probes.Startup, container.Ports, origins.in("startupProbe"))
	for _, probe := range []spec.Probe{probes.Liveness, probes.Startup} {
		if probe.SuccessThreshold.Value > 1 {
			p.g.findings.Add(probe.SuccessThreshold.Errorf("probe",
				"only a readiness probe can need more than one success").
				Fix("remove it"))
		}
	}
	if grace := probes.Readiness.GracePeriodSeconds; grace.Value > 0 {
		p.g.findings.Add(grace.Errorf("probe", "a readiness probe stops no container, and takes no grace period").
			Fix("remove it"))
	}
}

func (g *generator) probe(s spec.Probe, ports []corev1.ContainerPort, origins *Origins) *corev1.Probe {
	origins.noteTree(s.Node)
	if !s.Given() || !g.require(s.Action, "add one, such as http://:8080/healthz") {
		return nil
	}
	for _, kind := range []string{"httpGet", "tcpSocket", "grpc", "exec"} {
		origins.note(s.Action.Place, kind)
	}
	handler, err := grammar.ParseProbe(s.Action.Value)
	if !g.ok(s.Action.Place, "probe", err) {
		return nil
	}
	for _, name := range spec.Names(s.Headers) {
		switch header := s.Headers[name]; {
		case handler.HTTPGet == nil:
			g.findings.Add(s.Below("headers").Errorf("probe", "only an HTTP probe takes headers").
				Fix("remove them, or set them to null"))
		case validation.IsHTTPHeaderName(name) != nil:
			header.Key = s.Key
			g.findings.Add(header.Errorf("probe", "this is not a valid name for a header").
				Fix("write Name: value, with letters, digits and dashes in the name"))
		default:
			handler.HTTPGet.HTTPHeaders = append(handler.HTTPGet.HTTPHeaders,
				corev1.HTTPHeader{Name: name, Value: header.Value})
		}
	}
	origins.noteEach(s.Headers, "httpGet", "httpHeaders")
	g.checkAction(s.Action, handler, ports)
	probe := &corev1.Probe{
		ProbeHandler:        handler,
		InitialDelaySeconds: s.InitialDelaySeconds.Value,
		TimeoutSeconds:      s.TimeoutSeconds.Value,
		PeriodSeconds:       s.PeriodSeconds.Value,
		SuccessThreshold:    s.SuccessThreshold.Value,
		FailureThreshold:    s.FailureThreshold.Value,
	}
	if s.GracePeriodSeconds.Value > 0 {
		probe.TerminationGracePeriodSeconds = new(int64(s.GracePeriodSeconds.Value))
	}
	return probe
}

// checkAction looks for probes that the API server takes, and that can never pass.
func (g *generator) checkAction(action spec.Text, handler corev1.ProbeHandler, ports []corev1.ContainerPort) {
	var host string
	var port intstr.IntOrString
	switch {
	case handler.HTTPGet != nil:
		host, port = handler.HTTPGet.Host, handler.HTTPGet.Port
	case handler.TCPSocket != nil:
		host = handler.TCPSocket.Host
		port = handler.TCPSocket.Port
	case handler.Exec != nil:
		g.checkProbeCommand(action, handler.Exec.Command, ports)
		for _, word := range handler.Exec.Command {
			if slices.Contains([]string{"|", "||", "&&", ">"}, word) {
				g.findings.Add(action.Warnf("probe", "no shell runs this command, so %s is a plain argument", word).
					Fix(`write sh -c "…"`))
			}
		}
	}
	if port.StrVal != "" && portNamed(ports, port.StrVal) < 0 {
		g.findings.Add(action.Warnf("missing-port", "the container has no port named %s", port.StrVal).
			Fix("name one under ports, as in %s=80:8080", port.StrVal))
	}
	if host != "" && g.restricted() {
		g.findings.Add(action.Errorf("security", "the restricted standard allows no host in a probe").
			Fix("leave it out, and the probe goes to the pod"))
	} else if strings.EqualFold(host, "localhost") || host == "127.0.0.1" {
		g.findings.Add(action.Warnf("probe", "the kubelet makes this call, so %s is the node and not the pod", host).
			Fix("leave the host out, as in http://:8080/"))
	}
}
