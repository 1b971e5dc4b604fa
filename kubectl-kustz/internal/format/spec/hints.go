package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// People who know Kubernetes write its fields from memory. The hints here show them the form that kustz.yml has.

// fieldHint says what to write in place of a field that its section does not have.
func (l *loader) fieldHint(name string, known fields, parent values.Path) string {
	if field, example := ownForm(name); field != "" && slices.Contains(known.keys(), field) {
		return "in kustz.yml that is " + example
	}
	if near, ok := diag.Nearest(name, known.keys()); ok {
		return "did you mean " + near + "?"
	}
	if home := l.homeOf(name, parent); home != "" {
		return "did you mean " + home + "? Check the indentation"
	}
	return "its fields are " + strings.Join(known.keys(), ", ")
}

// ownForm returns the field that stands for one of Kubernetes', and an example of it.
func ownForm(kubernetesField string) (field, example string) {
	switch kubernetesField {
	case "env":
		return "envs", "envs: {pairs: {NAME: value}}"
	case "envFrom":
		return "envs", "envs: {configmaps: [NAME], secrets: [NAME]}"
	case "livenessProbe", "readinessProbe", "startupProbe":
		probe := strings.TrimSuffix(kubernetesField, "Probe")
		return "probes", "probes." + probe + `: {action: "http://:8080/healthz"}`
	case "httpGet":
		return "action", "action: http://:8080/healthz"
	case "tcpSocket":
		return "action", "action: tcp://:8080"
	case "grpc":
		return "action", "action: grpc://:9000"
	case "exec":
		return "action", "action: PROGRAM ARGUMENT"
	case "volumeMounts", "volumes":
		return "mounts", `mounts: ["configmap://NAME:/PATH"], which also makes the volume`
	case "dependsOn", "depends_on", "dependencies":
		return "needs", "needs: [NAME]"
	case "serviceAccountName":
		return "serviceAccount", "serviceAccount: NAME"
	case "minReplicas", "maxReplicas":
		return "cpu", "replicas: 2/10"
	}
	return "", ""
}

// homeOf returns the least deep place in the format that has a field of this name, or "".
// The fields of a probe and of affinity have common names, so they are offered only nearby.
func (l *loader) homeOf(name string, parent values.Path) string {
	var homes []string
	for _, key := range l.formatKeys() {
		before, _, found := strings.Cut(key+".", "."+name+".")
		isElsewhere := func(section string) bool {
			return strings.Contains(before+".", "."+section+".") && !slices.Contains(parent, section)
		}
		if found && !isElsewhere("affinity") && !isElsewhere("probes") {
			homes = append(homes, before+"."+name)
		}
	}
	if homes == nil {
		return ""
	}
	byDepth := func(a, b string) int { return cmp.Compare(strings.Count(a, "."), strings.Count(b, ".")) }
	return slices.MinFunc(homes, byDepth)
}

// shapeHint says how to write a value that has the wrong shape.
func shapeHint(at Place, want values.Kind) string {
	if short := shortForm(at); short != "" {
		return "in kustz.yml that is " + short
	}
	return map[values.Kind]string{
		values.Scalar: "quote the value if it is text, and put no space after a colon in it",
		values.List:   "write [a, b], or one item on each line after a dash",
		values.Map:    "write key: value lines below it, with a space after each colon",
	}[want]
}

// shortForm gives the short string for a value that is written as Kubernetes has it, or "".
func shortForm(at Place) string {
	endsIn := func(names ...string) bool {
		return len(at.Key) >= len(names) && slices.Equal(at.Key[len(at.Key)-len(names):], names)
	}
	isMap := at.Node.Kind == values.Map
	switch port := cmp.Or(at.Node.TextAt("port"), at.Node.TextAt("containerPort")); {
	case port != "" && (endsIn("ports") || endsIn("containerPorts")):
		return fmt.Sprintf("one string, %q", strings.TrimSuffix(port+":"+at.Node.TextAt("targetPort"), ":"))
	case isMap && (endsIn("resources", "requests") || endsIn("resources", "limits")):
		return "REQUEST/LIMIT for each resource, as in cpu: 100m/500m"
	case at.Node.Find("mountPath") != nil && endsIn("mounts"):
		return `one string, such as "configmap://NAME:/PATH"`
	case at.Node.Kind == values.List && endsIn("envs"):
		return "envs: {pairs: {NAME: value}}"
	case isMap && at.Node.Find("name") != nil && endsIn("imagePullSecrets"):
		return "imagePullSecrets: [NAME]"
	}
	return ""
}
