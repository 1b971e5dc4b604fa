package grammar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Port is [NAME=][tcp|udp|sctp://][!][NODEPORT:]PORT[:TARGET]. The target may be the name of a container's port.
type Port struct {
	Name     string
	Protocol corev1.Protocol
	// OnNodes is the !. Without a NodePort, the cluster picks one.
	OnNodes        bool
	NodePort, Port int32
	Target         intstr.IntOrString
}

// ParsePort reads a port.
func ParsePort(text string) (Port, error) {
	port := Port{Protocol: corev1.ProtocolTCP}
	protocols := []string{"tcp", "udp", "sctp"}
	rest := strings.TrimSpace(text)
	if name, after, ok := strings.Cut(rest, "="); ok {
		if validation.IsDNS1123Label(name) != nil {
			return port, errorf("%q is not a valid name for a port", name).
				Fix("use up to 63 lower-case letters, digits and dashes, as in http=80:8080")
		}
		port.Name, rest = name, after
	}
	if scheme, after, ok := strings.Cut(rest, "://"); ok {
		if protocol, misplaced := strings.CutPrefix(scheme, "!"); misplaced {
			return port, errorf("the ! goes after the protocol").Fix("write %s://!%s", protocol, after)
		} else if !slices.Contains(protocols, strings.ToLower(scheme)) {
			return port, unknown("a protocol", scheme, protocols, "", "://"+after)
		}
		port.Protocol = corev1.Protocol(strings.ToUpper(scheme))
		rest = after
	} else if numbers, protocol, ok := strings.Cut(rest, "/"); ok {
		near, _ := nearest(protocol, protocols)
		return port, errorf("the protocol goes in front of the port").Fix("write %s://%s", cmp.Or(near, "tcp"), numbers)
	}
	rest, port.OnNodes = strings.CutPrefix(rest, "!")
	parts := strings.Split(rest, ":")
	var errs [3]error
	switch n := len(parts); {
	case n > 3:
		return port, errorf("a port has at most three numbers").
			Fix(`write PORT, PORT:TARGET or "!NODEPORT:PORT:TARGET"`)
	case n == 3 && !port.OnNodes:
		return port, errorf("the first of three numbers is a node port, which needs a !").
			Fix("write %q", strings.Replace(text, rest, "!"+rest, 1))
	case n == 3:
		port.NodePort, errs[0] = portNumber(parts[0])
		parts = parts[1:]
	}
	port.Port, errs[1] = portNumber(parts[0])
	port.Target, errs[2] = portOrName(parts[len(parts)-1])
	return port, cmp.Or(errs[:]...)
}

// String is the shortest spelling of the port.
func (p Port) String() string {
	text := strconv.Itoa(int(p.Port))
	if p.Target != intstr.FromInt32(p.Port) || p.NodePort != 0 {
		text += ":" + p.Target.String()
	}
	if p.NodePort != 0 {
		text = strconv.Itoa(int(p.NodePort)) + ":" + text
	}
	if p.OnNodes {
		text = "!" + text
	}
	if p.Protocol != corev1.ProtocolTCP && p.Protocol != "" {
		text = strings.ToLower(string(p.Protocol)) + "://" + text
	}
	if p.Name != "" {
		text = p.Name + "=" + text
	}
	return text
}

func portNumber(text string) (int32, error) {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil || number == 0 {
		return 0, errorf("%q is not a port number", text).Fix("write a number from 1 to 65535, as in 8080 or 80:8080")
	}
	return int32(number), nil
}

// ContainerPortName checks the name of a container's port, or a reference to a port.
func ContainerPortName(name string) error {
	if validation.IsValidPortName(name) != nil {
		return errorf("%q is not a valid name for a port", name).
			Fix("use up to 15 lower-case letters, digits and dashes, as in http=80:8080")
	}
	return nil
}

// portOrName reads a reference to a port.
func portOrName(text string) (intstr.IntOrString, error) {
	if strings.Trim(text, "0123456789") == "" {
		number, err := portNumber(text)
		return intstr.FromInt32(number), err
	}
	return intstr.FromString(text), ContainerPortName(text)
}
