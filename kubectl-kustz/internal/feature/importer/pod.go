package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// describePod returns the service section, and adds the other containers and the DNS settings to the draft.
func (d *draft) describePod(pod, kubeService manifest.Object) section {
	service := section{}
	containers := pod.Items("containers")
	for i, container := range containers {
		s := process(container, pod)
		if i == 0 {
			service = mainProcess(container, pod)
			s = service
		} else {
			add(d.tree, "sidecars", s)
		}
		describePorts(s, i, containers, kubeService)
		put(s, "probes", probes(container))
	}
	if service["name"] == d.name {
		delete(service, "name")
	}
	for _, container := range pod.Items("initContainers") {
		s := process(container, pod)
		if container["restartPolicy"] == "Always" {
			s["restartPolicy"] = "Always"
			describePorts(s, 0, []manifest.Object{container}, nil)
			put(s, "probes", probes(container))
		}
		add(d.tree, "initContainers", s)
	}
	put(d.tree, "dns", dns(pod))
	return service
}

// mainProcess drafts a pod's first container, whose section also holds the settings of the pod.
func mainProcess(container, pod manifest.Object) section {
	s := process(container, pod)
	maps.Copy(s, pick(pod,
		"nodeSelector", "tolerations", "affinity", "terminationGracePeriodSeconds", "priorityClassName"))
	put(s, "serviceAccount", pod["serviceAccountName"])
	for _, login := range pod.Items("imagePullSecrets") {
		add(s, "imagePullSecrets", login.Text("name"))
	}
	// Here, the fields that a pod has too are the pod's.
	context := pick(container.Map("securityContext"), "capabilities", "privileged", "readOnlyRootFilesystem",
		"allowPrivilegeEscalation", "procMount")
	maps.Copy(context, values.Clone(pod.Map("securityContext")))
	delete(s, "securityContext")
	put(s, "securityContext", context)
	return s
}

// withClaims returns the spec of a workload's pods, with a volume for each claim that a StatefulSet makes for them.
func withClaims(workload manifest.Object) manifest.Object {
	pod := values.Clone(workload.Map("spec", "template", "spec"))
	for _, claim := range workload.Items("spec", "volumeClaimTemplates") {
		add(pod, "volumes", section{"name": claim.Text("metadata", "name"), claimTemplate: claim["spec"]})
	}
	return pod
}

func dns(pod manifest.Object) section {
	s := section{}
	config := pick(pod.Map("dnsConfig"), "nameservers", "searches")
	for _, option := range pod.Items("dnsConfig", "options") {
		add(config, "options", strings.TrimSuffix(option.Text("name")+":"+option.Text("value"), ":"))
	}
	put(s, "config", config)
	put(s, "policy", pod["dnsPolicy"])
	if config["nameservers"] != nil && s["policy"] == nil {
		s["policy"] = "ClusterFirst"
	}
	return s
}

// describePorts gives container i the Service's ports that lead to it, and those of its own that they do not imply.
func describePorts(s section, i int, containers []manifest.Object, service manifest.Object) {
	implied := map[grammar.Port]bool{}
	for _, servicePort := range service.Items("spec", "ports") {
		port := grammar.Port{
			Name:     servicePort.Text("name"),
			Protocol: protocolOf(servicePort),
			Port:     int32(servicePort.Int("port")),
			NodePort: int32(servicePort.Int("nodePort")),
		}
		port.OnNodes = port.NodePort != 0
		port.Target = intstr.FromString(servicePort.Text("targetPort"))
		if port.Target.StrVal == "" {
			port.Target = intstr.FromInt32(cmp.Or(int32(servicePort.Int("targetPort")), port.Port))
		}
		isTarget := func(listed manifest.Object) bool {
			return protocolOf(listed) == port.Protocol &&
				slices.Contains([]string{
					listed.Text("name"), fmt.Sprint(listed["containerPort"]),
				}, port.Target.String())
		}
		// A port that no container lists is the first one's.
		owner := slices.IndexFunc(containers, func(c manifest.Object) bool {
			return slices.ContainsFunc(c.Items("ports"), isTarget)
		})
		if max(0, owner) != i {
			continue
		}
		if owner < 0 && port.Target.StrVal == "" {
			s["listPorts"] = false
		}
		_, err := grammar.ParsePort(port.String())
		if err != nil || strings.HasPrefix(port.Name, fmt.Sprintf("%d-%s", port.Port, port.Target.String())) {
			port.Name = ""
		}
		add(s, "ports", port.String())
		implied[grammar.Port{
			Name:     port.Name,
			Protocol: port.Protocol,
			Port:     port.Target.IntVal,
			Target:   port.Target,
		}] = true
	}
	for _, listed := range containers[i].Items("ports") {
		number := int32(listed.Int("containerPort"))
		port := (grammar.Port{
			Name:     listed.Text("name"),
			Protocol: protocolOf(listed),
			Port:     number,
			Target:   intstr.FromInt32(number),
		})
		if !implied[port] || s["listPorts"] == false {
			add(s, "containerPorts", port.String())
		}
	}
}

func probes(container manifest.Object) section {
	all := section{}
	for _, name := range []string{"liveness", "readiness", "startup"} {
		probe := container.Map(name + "Probe")
		s := pick(probe, "initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold",
			"failureThreshold", "terminationGracePeriodSeconds")
		s["action"] = action(probe)
		if s["action"] == "" || holdsPassword("", section(probe)) {
			continue
		}
		headers, order := section{}, []string{}
		for _, header := range probe.Items("httpGet", "httpHeaders") {
			headers[header.Text("name")] = header.Text("value")
			order = append(order, header.Text("name"))
		}
		if slices.Equal(order, lists.Keys(headers)) {
			put(s, "headers", headers)
		}
		all[name] = s
	}
	return all
}

// action is "" for a probe that the format cannot spell.
func action(probe manifest.Object) string {
	var handler corev1.ProbeHandler
	if runtime.DefaultUnstructuredConverter.FromUnstructured(probe, &handler) != nil {
		return ""
	}
	if get := handler.HTTPGet; get != nil {
		get.Path = cmp.Or(get.Path, "/")
	}
	return grammar.SpellProbe(handler)
}
