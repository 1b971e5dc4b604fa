package generate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/kube/manifest"
)

type servicePort struct {
	grammar.Port
	at spec.Place
}

// addPorts lists a container's ports on it, and keeps for the Service those that it exposes.
func (p *pod) addPorts(container *corev1.Container, c spec.Container, origins *Origins) {
	origins = origins.note(c.Below("containerPorts"), "ports").note(c.Below("ports")).note(c.ListPorts.Place)
	var toNames []servicePort
	for i, text := range slices.Concat(c.Ports, c.ContainerPorts) {
		port, err := grammar.ParsePort(text.Value)
		exposed := i < len(c.Ports)
		switch {
		case !p.g.ok(text.Place, "port", err):
			continue
		case exposed:
			if p.workload.isService {
				p.g.expose(servicePort{port, text.Place})
			}
		case port.OnNodes || port.Port != port.Target.IntVal:
			p.g.findings.Add(text.Errorf("port", "a container's port is one number").
				Fix("move it to ports, which the Service exposes"))
			continue
		}
		if port.Target.Type == intstr.String {
			toNames = append(toNames, servicePort{port, text.Place})
			continue
		}
		if exposed && c.ListPorts.Given() && !c.ListPorts.Value {
			continue
		}
		same := slices.IndexFunc(container.Ports, func(old corev1.ContainerPort) bool {
			return old.ContainerPort == port.Target.IntVal && old.Protocol == port.Protocol
		})
		if same < 0 {
			same = len(container.Ports)
			container.Ports = append(container.Ports, corev1.ContainerPort{
				ContainerPort: port.Target.IntVal,
				Protocol:      port.Protocol,
			})
			origins.note(text.Place, manifest.Position(same))
		}
		if named := portNamed(container.Ports, port.Name); named >= 0 && named != same {
			p.g.findings.Add(text.Errorf("port", "two ports are named %s", port.Name).Fix("rename one of them"))
		}
		// A Service's port may have a name that a container's may not, such as a longer one.
		if err := grammar.ContainerPortName(port.Name); port.Name != "" && err != nil {
			if !exposed {
				p.g.ok(text.Place, "port", err)
			}
			continue
		}
		// What containerPorts says of a port's name goes before the name that it has on the Service.
		if listed := &container.Ports[same]; listed.Name == "" || !exposed {
			listed.Name = port.Name
		}
	}
	for _, port := range toNames {
		if name := port.Target.StrVal; portNamed(container.Ports, name) < 0 {
			p.g.errorUnlessPatched(p.workload.kind, p.workload.name,
				port.at.Errorf("missing-port", "the container has no port named %s", name).
					Fix("add %s=8080 to containerPorts, say; a protocol goes in front, as in udp://53", name))
		}
	}
}

func portNamed(ports []corev1.ContainerPort, name string) int {
	return slices.IndexFunc(ports, func(port corev1.ContainerPort) bool { return name != "" && port.Name == name })
}

func (g *generator) expose(port servicePort) {
	for _, old := range g.ports {
		clash := ""
		switch {
		case old.Port.Port == port.Port.Port && old.Protocol == port.Protocol:
			clash = fmt.Sprintf("are %s port %d", port.Protocol, port.Port.Port)
		case port.NodePort != 0 && old.NodePort == port.NodePort &&
			(old.Protocol == port.Protocol || old.Port.Port != port.Port.Port):
			clash = fmt.Sprintf("have the node port %d", port.NodePort)
		case port.Name != "" && old.Name == port.Name:
			clash = "are named " + port.Name
		default:
			continue
		}
		g.findings.Add(port.at.Errorf("port", "two ports %s", clash).See(old.at.Origin, "the other is here").
			Fix("change or remove one of them"))
		return
	}
	if port.NodePort != 0 && (port.NodePort < 30000 || port.NodePort > 32767) {
		g.findings.Add(port.at.Warnf("port", "most clusters take node ports from 30000 to 32767 only").
			Fix("choose one of those, or leave it to the cluster"))
	}
	g.ports = append(g.ports, port)
}

// portName is PORT-TARGET. Where TCP has the same numbers, another protocol adds its own name.
func (g *generator) portName(port servicePort) string {
	name := fmt.Sprintf("%d-%s", port.Port.Port, port.Target.String())
	sameNumbers := func(other servicePort) bool {
		return other.Protocol != port.Protocol && other.Port.Port == port.Port.Port && other.Target == port.Target
	}
	if port.Protocol != corev1.ProtocolTCP && slices.ContainsFunc(g.ports, sameNumbers) {
		name += "-" + strings.ToLower(string(port.Protocol))
	}
	return cmp.Or(port.Name, name)
}

// servicePortOf finds a port of the Service by its name or its number.
func (g *generator) servicePortOf(nameOrNumber string) (servicePort, bool) {
	for _, port := range g.ports {
		if g.portName(port) == nameOrNumber || fmt.Sprint(port.Port.Port) == nameOrNumber {
			return port, true
		}
	}
	return servicePort{}, false
}
