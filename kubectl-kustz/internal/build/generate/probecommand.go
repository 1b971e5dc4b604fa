package generate

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

var (
	// A program can have a path such as /healthcheck or /grpc_health_probe, so only the usual endpoints count.
	endpointPath = regexp.MustCompile(
		`^/((api|v\d+|actuator|q|-|health)/)*(_?(healthz?|healthy|readyz?|livez?|readiness|liveness|ping|status|up)/?)?$`)
	// hostAndPort is a URL without its scheme.
	hostAndPort = regexp.MustCompile(`^([\w.-]*:)?\d+(/.*)?$`)
)

// checkProbeCommand finds a part of a URL, which would be run as a command because it has no scheme.
func (g *generator) checkProbeCommand(action spec.Text, command []string, ports []corev1.ContainerPort) {
	if len(command) != 1 || !endpointPath.MatchString(command[0]) && !hostAndPort.MatchString(command[0]) {
		return
	}
	port, path := int32(8080), "/healthz"
	if len(ports) > 0 {
		port = ports[0].ContainerPort
	}
	if endpointPath.MatchString(command[0]) {
		path = command[0]
	}
	g.findings.Add(action.Warnf("probe", "this has no scheme such as http://, so it is run as a command in the container").
		Fix("for an HTTP check, write http://:%d%s", port, path))
}
