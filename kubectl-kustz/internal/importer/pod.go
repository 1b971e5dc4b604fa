package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/grammar"
	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/values"
)

// describePod returns the service section, and adds the other containers and the DNS settings to the draft.
func (d *draft) describePod(pod, kubeService manifest.Object) section {
	service := pick(pod, "nodeSelector", "tolerations", "affinity", "topologySpreadConstraints")
	put(service, "serviceAccount", pod["serviceAccountName"])
	var logins, sidecars, initContainers []any
	for _, login := range pod.Items("imagePullSecrets") {
		logins = append(logins, login.Text("name"))
	}
	put(service, "imagePullSecrets", logins)
	containers := pod.Items("containers")
	for i, container := range containers {
		s := process(container, pod)
		describePorts(s, i, containers, kubeService)
		put(s, "probes", probes(container))
		if i > 0 {
			sidecars = append(sidecars, s)
			continue
		}
		// On the service, the fields that a pod has too are the pod's.
		context := pick(container.Map("securityContext"), "capabilities", "privileged", "readOnlyRootFilesystem", "allowPrivilegeEscalation", "procMount")
		maps.Copy(context, values.Clone(pod.Map("securityContext")))
		delete(s, "securityContext")
		put(s, "securityContext", context)
		if maps.Copy(service, s); service["name"] == d.name {
			delete(service, "name")
		}
	}
	for _, container := range pod.Items("initContainers") {
		initContainers = append(initContainers, process(container, pod))
	}
	put(d.tree, "sidecars", sidecars)
	put(d.tree, "initContainers", initContainers)
	put(d.tree, "dns", dns(pod))
	return service
}

func dns(pod manifest.Object) section {
	s, config := section{}, pick(pod.Map("dnsConfig"), "nameservers", "searches")
	var options []any
	for _, option := range pod.Items("dnsConfig", "options") {
		options = append(options, strings.TrimSuffix(option.Text("name")+":"+option.Text("value"), ":"))
	}
	put(config, "options", options)
	put(s, "config", config)
	if put(s, "policy", pod["dnsPolicy"]); config["nameservers"] != nil && s["policy"] == nil {
		s["policy"] = "ClusterFirst"
	}
	return s
}

// describePorts gives container i the Service's ports that lead to it, and then its other ones.
func describePorts(s section, i int, containers []manifest.Object, service manifest.Object) {
	var exposed, others []any
	left := containers[i].Items("ports")
	for _, servicePort := range service.Items("spec", "ports") {
		port := grammar.Port{Name: servicePort.Text("name"), Protocol: protocolOf(servicePort), Port: int32(servicePort.Int("port")), NodePort: int32(servicePort.Int("nodePort"))}
		port.OnNodes, port.Target = port.NodePort != 0, cmp.Or(int32(servicePort.Int("targetPort")), port.Port)
		name := servicePort.Text("targetPort")
		isTarget := func(own manifest.Object) bool {
			return protocolOf(own) == port.Protocol && (name != "" && own.Text("name") == name || name == "" && own.Int("containerPort") == int64(port.Target))
		}
		// A port that no container lists is the first one's.
		if max(0, slices.IndexFunc(containers, func(c manifest.Object) bool { return slices.ContainsFunc(c.Items("ports"), isTarget) })) != i {
			continue
		}
		if at := slices.IndexFunc(left, isTarget); at >= 0 {
			port.Target, left = int32(left[at].Int("containerPort")), slices.Delete(left, at, at+1)
		}
		if _, err := grammar.ParsePort(port.String()); err != nil || strings.HasPrefix(port.Name, fmt.Sprintf("%d-%d", port.Port, port.Target)) {
			port.Name = ""
		}
		exposed = append(exposed, port.String())
	}
	for _, own := range left {
		number := int32(own.Int("containerPort"))
		others = append(others, grammar.Port{Name: own.Text("name"), Protocol: protocolOf(own), Port: number, Target: number}.String())
	}
	put(s, "ports", exposed)
	put(s, "containerPorts", others)
}

func probes(container manifest.Object) section {
	all := section{}
	for _, name := range []string{"liveness", "readiness", "startup"} {
		probe := container.Map(name + "Probe")
		s := pick(probe, "initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold", "terminationGracePeriodSeconds")
		if s["action"] = action(probe); s["action"] == "" {
			continue
		}
		headers, order := section{}, []string{}
		for _, header := range probe.Items("httpGet", "httpHeaders") {
			headers[header.Text("name")], order = header.Text("value"), append(order, header.Text("name"))
		}
		if slices.Equal(order, slices.Sorted(maps.Keys(headers))) {
			put(s, "headers", headers)
		}
		all[name] = s
	}
	return all
}

func action(probe manifest.Object) string {
	address := func(handler manifest.Object) string {
		if host := handler.Text("host"); strings.Contains(host, ":") {
			return fmt.Sprintf("[%s]:%v", host, handler["port"])
		}
		return fmt.Sprintf("%s:%v", handler.Text("host"), handler["port"])
	}
	switch http := probe.Map("httpGet"); {
	case http != nil:
		return strings.ToLower(cmp.Or(http.Text("scheme"), "http")) + "://" + address(http) + "/" + strings.TrimPrefix(http.Text("path"), "/")
	case probe["tcpSocket"] != nil:
		return "tcp://" + address(probe.Map("tcpSocket"))
	case probe["grpc"] != nil:
		return strings.TrimSuffix("grpc://"+address(probe.Map("grpc"))+"/"+probe.Text("grpc", "service"), "/")
	}
	command, _ := probe.Map("exec")["command"].([]any)
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = fmt.Sprint(word)
	}
	return grammar.JoinCommand(words)
}
