package cluster

import (
	"slices"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Related returns a workload with those of the others that select its pods, scale it or route to it.
func Related(workload manifest.Object, others []manifest.Object) []manifest.Object {
	related := []manifest.Object{workload}
	services := map[string]bool{}
	selects := func(selector manifest.Object) bool {
		for key, value := range selector {
			if workload.Map("spec", "template", "metadata", "labels")[key] != value {
				return false
			}
		}
		return len(selector) > 0
	}
	for _, object := range others {
		kind, spec := object.Text("kind"), object.Map("spec")
		if kind == "Service" && selects(spec.Map("selector")) {
			related = append(related, object)
			services[object.ID().Name] = true
		}
		if kind == "PodDisruptionBudget" && selects(spec.Map("selector", "matchLabels")) ||
			spec.Text("scaleTargetRef", "kind") == workload.ID().Kind &&
				spec.Text("scaleTargetRef", "name") == workload.ID().Name {
			related = append(related, object)
		}
	}
	routesTo := func(object manifest.Object) bool {
		return slices.ContainsFunc(backends(object.Map("spec")), func(name string) bool { return services[name] })
	}
	return append(related, lists.Filter(others, routesTo)...)
}

// ServiceKinds lists the kinds of workload that an app's service can be.
func ServiceKinds() []string { return []string{"Deployment", "StatefulSet", "DaemonSet"} }

// IsServed reports whether a Service among the others selects a workload's pods.
func IsServed(workload manifest.Object, others []manifest.Object) bool {
	isService := func(other manifest.Object) bool { return other.Text("kind") == "Service" }
	return slices.ContainsFunc(Related(workload, others), isService)
}

// TemplateOf returns a workload's pod template.
func TemplateOf(workload manifest.Object) manifest.Object {
	if workload.Text("kind") == "CronJob" {
		return workload.Map("spec", "jobTemplate", "spec", "template")
	}
	return workload.Map("spec", "template")
}

// backends names the Services in the spec of an Ingress or an HTTPRoute.
func backends(spec manifest.Object) []string {
	names := []string{spec.Text("defaultBackend", "service", "name")}
	for _, rule := range spec.Items("rules") {
		for _, path := range rule.Items("http", "paths") {
			names = append(names, path.Text("backend", "service", "name"))
		}
		for _, backend := range rule.Items("backendRefs") {
			names = append(names, backend.Text("name"))
		}
	}
	return names
}

// ConfigUsedBy lists the ConfigMaps and Secrets that workloads and Ingresses name, without their namespace.
func ConfigUsedBy(objects ...manifest.Object) []manifest.ID {
	var ids []manifest.ID
	note := func(field string, value any) {
		source, isMap := value.(map[string]any)
		if !isMap {
			return
		}
		name, secretName := manifest.Object(source).Text("name"), manifest.Object(source).Text("secretName")
		switch field {
		case "configMap", "configMapRef", "configMapKeyRef":
			ids = append(ids, manifest.ID{Kind: "ConfigMap", Name: name})
		case "secret", "secretRef", "secretKeyRef", "imagePullSecrets", "nodePublishSecretRef", "tls":
			ids = append(ids, manifest.ID{Kind: "Secret", Name: name + secretName})
		}
	}
	for _, object := range objects {
		values.Visit("", object["spec"], note)
	}
	slices.SortFunc(ids, manifest.ID.Compare)
	return slices.Compact(ids)
}
