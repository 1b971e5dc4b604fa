package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// describeApp drafts the workloads, the config, and the objects that have the name which the format would give them.
func (d *draft) describeApp() {
	workload := d.wanted[0]
	if !d.hasService {
		d.describeConfigOnly()
		return
	}
	own := d.namesakes(workload)
	service := d.describePod(withClaims(workload), own["Service"])
	d.tree["service"] = service
	d.describeLabels(service)
	d.describeObjectLabels(service, own)
	if kind := workload.ID().Kind; kind != "Deployment" {
		service["kind"] = kind
	}
	maps.Copy(service, pick(workload.Map("spec"), "updateStrategy", "podManagementPolicy"))
	d.describeServiceName(service, own["Service"])
	d.describeScaling(service, workload, values.Path{"service"})
	put(service, "type", own["Service"].Text("spec", "type"))
	put(service, "serviceAnnotations", ownAnnotations(own["Service"]))
	if own["Service"].Text("spec", "clusterIP") == corev1.ClusterIPNone {
		service["headless"] = true
	}
	put(d.tree, "ingress", d.ingress(own["Ingress"], own["Service"]))
	d.madeBy[own["Ingress"].ID()] = values.Path{"ingress"}
	used := cluster.ConfigUsedBy(append(d.describeCompanions(service), workload, own["Ingress"])...)
	d.describeAccount(service)
	for _, object := range d.wanted {
		id := object.ID()
		isOurs := slices.Contains(used, manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name}) &&
			id.Namespace == workload.ID().Namespace
		if isOurs || d.hashed && id.IsConfig() {
			d.describeConfig(object)
		}
	}
}

// describeConfigOnly drafts an app without a service. All but its config becomes resources.
func (d *draft) describeConfigOnly() {
	for _, object := range d.wanted {
		if object.ID().IsConfig() && object.ID().Namespace == d.wanted[0].ID().Namespace {
			d.describeConfig(object)
		}
	}
}

// describeServiceName keeps a StatefulSet from getting a headless Service that it does not have.
func (d *draft) describeServiceName(service section, own manifest.Object) {
	name := d.wanted[0].Text("spec", "serviceName")
	isUsual := name == d.name && own.Text("spec", "clusterIP") == corev1.ClusterIPNone
	isGenerated := name == d.name+"-headless" && slices.ContainsFunc(d.wanted, func(object manifest.Object) bool {
		return object.ID().Kind == "Service" && object.ID().Name == name
	})
	if service["kind"] == "StatefulSet" && !isUsual && !isGenerated {
		service["serviceName"] = name
	}
}

// namesakes returns, by kind, the objects that belong to a workload and have its name.
func (d *draft) namesakes(workload manifest.Object) map[string]manifest.Object {
	own := map[string]manifest.Object{}
	for _, object := range cluster.Related(workload, d.wanted) {
		if id := object.ID(); id.Name == workload.ID().Name && id.Namespace == workload.ID().Namespace {
			own[id.Kind] = object
		}
	}
	return own
}

// describeScaling fills in the section at key, which is the service's or a worker's.
func (d *draft) describeScaling(s section, workload manifest.Object, key values.Path) {
	own := d.namesakes(workload)
	maps.Copy(s, pick(workload.Map("spec"), "replicas", "strategy", "minReadySeconds", "progressDeadlineSeconds",
		"revisionHistoryLimit"))
	put(s, "workloadLabels", mergePatch(d.objectLabels, d.ownLabels(workload)))
	put(s, "workloadAnnotations", ownAnnotations(workload))
	maps.Copy(s, pick(workload.Map("spec", "template", "spec"), "topologySpreadConstraints"))
	put(s, "autoscale", autoscale(own["HorizontalPodAutoscaler"].Map("spec")))
	put(s, "disruption", pick(own["PodDisruptionBudget"].Map("spec"), "minAvailable", "maxUnavailable"))
	d.madeBy[own["HorizontalPodAutoscaler"].ID()] = key.Child("autoscale")
}

// describeAccount drafts the service's ServiceAccount, and the Role that is bound to it under the same name.
func (d *draft) describeAccount(service section) {
	named := map[string]manifest.Object{}
	for _, object := range d.wanted {
		if id := object.ID(); id.Name == service["serviceAccount"] && id.Namespace == d.wanted[0].ID().Namespace {
			named[id.Kind] = object
		}
	}
	if named["ServiceAccount"] == nil {
		return
	}
	account := pick(named["ServiceAccount"], "automountServiceAccountToken")
	put(account, "annotations", ownAnnotations(named["ServiceAccount"]))
	if named["RoleBinding"].Text("roleRef", "name") == service["serviceAccount"] {
		maps.Copy(account, pick(named["Role"], "rules"))
	}
	d.tree["serviceAccount"] = account
	if service["serviceAccount"] == d.name {
		delete(service, "serviceAccount")
	}
}

// ownAnnotations leaves out the wave, which the jobs bring with them.
func ownAnnotations(object manifest.Object) section {
	annotations := values.Clone(object.Map("metadata", "annotations"))
	if waves.Of(object) == waves.Rollout {
		delete(annotations, waves.Annotation)
	}
	return annotations
}

// pick copies the named fields.
func pick(from manifest.Object, names ...string) section {
	picked := section{}
	for _, name := range names {
		put(picked, name, from[name])
	}
	return values.Clone(picked)
}

func autoscale(spec manifest.Object) section {
	if spec == nil {
		return nil
	}
	s := section{"replicas": fmt.Sprintf("%d/%d", cmp.Or(spec.Int("minReplicas"), 1), spec.Int("maxReplicas"))}
	maps.Copy(s, pick(spec, "behavior"))
	for _, metric := range spec.Items("metrics") {
		name := metric.Text("resource", "name")
		target := metric.Map("resource", "target")
		if share := target.Int("averageUtilization"); share > 0 {
			s[name] = fmt.Sprintf("%d%%", share)
		} else {
			put(s, name, target.Text("averageValue"))
		}
	}
	return s
}

func (d *draft) ingress(ingress, service manifest.Object) section {
	spec := ingress.Map("spec")
	var rules []any
	for _, rule := range spec.Items("rules") {
		for _, path := range rule.Items("http", "paths") {
			backend := path.Map("backend", "service")
			route := grammar.Route{
				Host:    rule.Text("host"),
				Path:    path.Text("path"),
				Prefix:  path.Text("pathType") == "Prefix",
				Service: backend.Text("name"),
			}
			route.Port = intstr.FromString(backend.Text("port", "name"))
			if route.Port.StrVal == "" {
				route.Port = intstr.FromInt(int(backend.Int("port", "number")))
			}
			if route.Service == d.name && route.Port == usualPort(service) {
				route.Service, route.Port = "", intstr.IntOrString{}
			}
			for _, tls := range spec.Items("tls") {
				if slices.Contains(tls.Texts("hosts"), route.Host) {
					route.HTTPS, route.TLS = true, tls.Text("secretName")
				}
			}
			rules = append(rules, route.String())
		}
	}
	if rules == nil {
		return nil
	}
	s := section{"rules": rules}
	put(s, "className", spec.Text("ingressClassName"))
	put(s, "annotations", ownAnnotations(ingress))
	return s
}

// usualPort is the one that a rule gets when it names none.
func usualPort(service manifest.Object) intstr.IntOrString {
	usual := 0
	for _, port := range service.Items("spec", "ports") {
		if number := int(port.Int("port")); protocolOf(port) == corev1.ProtocolTCP && (usual == 0 || number == 80) {
			usual = number
		}
	}
	return intstr.FromInt(usual)
}

func protocolOf(port manifest.Object) corev1.Protocol {
	return cmp.Or(corev1.Protocol(port.Text("protocol")), corev1.ProtocolTCP)
}
