package generate

import (
	"slices"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

func (g *generator) autoscaler(w *workload) {
	s := w.scaling.Autoscale
	if !s.Given() || !g.require(s.Replicas, "add MIN/MAX, as in replicas: 2/10") {
		return
	}
	least, most, err := grammar.ParseRange(s.Replicas.Value)
	g.ok(s.Replicas.Place, "autoscale", err)
	meta, origins := g.meta("HorizontalPodAutoscaler", w.name, s.Place)
	origins.note(s.Replicas.Place, "spec", "minReplicas")
	origins.note(s.Replicas.Place, "spec", "maxReplicas")
	scaler := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: meta, Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: w.kind, Name: w.name},
		MinReplicas:    &least,
		MaxReplicas:    most,
		Behavior:       s.Behavior.Value,
	}}
	origins.in("spec", "behavior").noteTree(s.Behavior.Node)
	g.checkScalingRules(s.Behavior.Below("scaleUp"))
	g.checkScalingRules(s.Behavior.Below("scaleDown"))
	add := func(name corev1.ResourceName, text spec.Text) {
		if text.Given() {
			origins.note(text.Place, "spec", "metrics", manifest.Position(len(scaler.Spec.Metrics)))
			scaler.Spec.Metrics = append(scaler.Spec.Metrics, autoscalingv2.MetricSpec{
				Type: autoscalingv2.ResourceMetricSourceType,
				Resource: &autoscalingv2.ResourceMetricSource{
					Name:   name,
					Target: g.metricTarget(w, string(name), text),
				},
			})
		}
	}
	add(corev1.ResourceCPU, s.CPU)
	add(corev1.ResourceMemory, s.Memory)
	if scaler.Spec.Metrics == nil && !g.patched("HorizontalPodAutoscaler", w.name) {
		g.checkRequests(w, "cpu", s.Place) // Kubernetes then aims for 80% of it
	}
	g.emit("HorizontalPodAutoscaler", scaler)
}

func (g *generator) checkScalingRules(rules spec.Place) {
	g.oneOf(rules.Below("selectPolicy"), "Max", "Min", "Disabled")
	g.atMost(rules.Below("stabilizationWindowSeconds"), 3600)
	for i := range rules.Node.ItemsAt("policies") {
		policy := item(rules.Below("policies"), i)
		g.oneOf(policy.Below("type"), "Pods", "Percent")
		g.atMost(policy.Below("periodSeconds"), 1800)
		lacks := func(field string) bool { return !policy.Below(field).Given() || policy.Node.TextAt(field) == "0" }
		if lacks("type") || lacks("value") || lacks("periodSeconds") {
			g.findings.Add(policy.Errorf("required", "each policy needs a type, and a value and periodSeconds above 0").
				Fix("write {type: Pods, value: 1, periodSeconds: 60}, say"))
		}
	}
}

func (g *generator) atMost(at spec.Place, most int) {
	if n, _ := strconv.Atoi(at.Node.TextAt()); n > most {
		g.findings.Add(at.Errorf("value", "%s is over Kubernetes' limit of %d", at.Key, most).Fix("lower it"))
	}
}

func (g *generator) metricTarget(w *workload, name string, text spec.Text) autoscalingv2.MetricTarget {
	digits, isShare := strings.CutSuffix(text.Value, "%")
	share, err := strconv.ParseInt(digits, 10, 32)
	if isShare && err == nil && share > 0 {
		g.checkRequests(w, name, text.Place)
		return autoscalingv2.MetricTarget{
			Type:               autoscalingv2.UtilizationMetricType,
			AverageUtilization: new(int32(share)),
		}
	}
	// A bare 70 would be seventy cores.
	amount, notQuantity := grammar.ParseQuantity(text.Value)
	if err == nil || notQuantity != nil || amount.IsZero() {
		g.findings.Add(text.Errorf("autoscale", "%q is not a target", text.Value).
			Fix("write a share of the request such as 70%%, or an amount with its unit such as 500m"))
	}
	return autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: amount}
}

// checkRequests wants a request on every container, or the autoscaler cannot work out a share. A limit implies one.
func (g *generator) checkRequests(w *workload, resource string, at spec.Place) {
	containers := slices.Clone(w.containers)
	for _, c := range w.initContainers {
		if c.RestartPolicy.Given() {
			containers = append(containers, c.Container)
		}
	}
	for i, c := range containers {
		if c.Resources[resource].Given() {
			continue
		}
		finding := at.Warnf("autoscale-request", "autoscaling on %s needs a request, and the container %s has none",
			resource, c.Name.Value).
			Fix("add %s.resources.%s", c.Key, resource)
		if i == 0 && !g.patched(w.kind, w.name) {
			finding.Severity = diag.Error
		}
		g.findings.Add(finding)
	}
}

func (g *generator) disruptionBudget(w *workload) {
	s := w.scaling.Disruption
	if !s.Given() {
		return
	}
	if s.MinAvailable.Given() == s.MaxUnavailable.Given() {
		g.findings.Add(s.Errorf("disruption", "disruption takes either minAvailable or maxUnavailable").
			Fix("give one, and set an inherited other to null"))
	}
	g.checkPods(s.MinAvailable.Place, s.MinAvailable.Value, 100)
	g.checkPods(s.MaxUnavailable.Place, s.MaxUnavailable.Value, 100)
	meta, origins := g.meta("PodDisruptionBudget", w.name, s.Place)
	origins.in("spec").noteTree(s.Node)
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: meta, Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable:   s.MinAvailable.Value,
		MaxUnavailable: s.MaxUnavailable.Value,
		Selector:       &metav1.LabelSelector{MatchLabels: w.selector},
	}}
	g.emit("PodDisruptionBudget", budget)
}
