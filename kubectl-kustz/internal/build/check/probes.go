package check

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// probePorts finds a probe that calls the Service's port where the container listens on another.
// Any other port passes, because a container need not declare the one that its health check is on.
func (a App) probePorts(pods []podTemplate) diag.List {
	var findings diag.List
	for _, pod := range pods {
		forwarded := a.forwardedPorts(pod)
		for _, c := range pod.containers() {
			for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
				for _, action := range []string{"httpGet", "tcpSocket", "grpc"} {
					port := c.Int(probe, action, "port")
					if forwarded[port] == nil || c.Text(probe, action, "host") != "" {
						continue
					}
					findings.Add(diag.Warnf(a.line(pod.workload, c.field.Key(probe, action, "port")),
						"%s: this probe calls port %d, which is the Service's; the pod listens on %v",
						pod.workload.ID(), port, forwarded[port]).
						Under("probe-port", "").Fix("a probe goes straight to the pod, so use port %v", forwarded[port]))
				}
			}
		}
	}
	return findings
}

// forwardedPorts maps each port that only the pod's Services have to its target, which is a number or a name.
func (a App) forwardedPorts(pod podTemplate) map[int64]any {
	var ports []manifest.Object
	for _, service := range a.ofKind("", "Service") {
		selector := service.Map("spec", "selector")
		if len(selector) > 0 && pod.selectedBy(manifest.Object{"matchLabels": map[string]any(selector)}) {
			ports = append(ports, service.Items("spec", "ports")...)
		}
	}
	var listening []int64
	for _, c := range pod.containers() {
		for _, port := range c.Items("ports") {
			listening = append(listening, port.Int("containerPort"))
		}
	}
	for _, port := range ports {
		if port.Text("targetPort") == "" {
			listening = append(listening, cmp.Or(port.Int("targetPort"), port.Int("port")))
		}
	}
	forwarded := map[int64]any{}
	for _, port := range ports {
		if number := port.Int("port"); number != 0 && !slices.Contains(listening, number) {
			forwarded[number] = port["targetPort"]
		}
	}
	return forwarded
}
