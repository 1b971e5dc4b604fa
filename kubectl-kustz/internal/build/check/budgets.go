package check

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
)

// budgets finds a PodDisruptionBudget that lets no pod go, so that draining a node never ends.
func (a App) budgets(pods []podTemplate) diag.List {
	var findings diag.List
	for _, budget := range a.ofKind("policy", "PodDisruptionBudget") {
		total := a.podsUnder(budget, pods)
		if total == 0 {
			continue
		}
		warn := func(field, hint string) {
			findings.Add(diag.Warnf(a.line(budget, manifest.Field{}.Key("spec", field)),
				"%s: with %s, this lets no pod be evicted, so draining a node would hang",
				budget.ID(), output.Count(total, "replica")).Under("blocked-drain", "").Fix("%s", hint))
		}
		if least, ok := podCount(budget, "minAvailable", total); ok && least >= total {
			warn("minAvailable", "run more replicas, or write maxUnavailable: 1 in its place")
		}
		if most, ok := podCount(budget, "maxUnavailable", total); ok && most == 0 {
			warn("maxUnavailable", "allow at least 1")
		}
	}
	return findings
}

// podCount reads a number or a percentage, which Kubernetes rounds up.
func podCount(budget manifest.Object, field string, total int) (count int, ok bool) {
	switch value := budget.Map("spec")[field].(type) {
	case int64:
		return int(value), true
	case string:
		count, err := intstr.GetScaledValueFromIntOrPercent(new(intstr.FromString(value)), total, true)
		return count, err == nil
	}
	return 0, false
}

// podsUnder counts the pods of a budget when the app is at its smallest. It is 0 if the objects do not tell.
func (a App) podsUnder(budget manifest.Object, pods []podTemplate) int {
	total := int64(0)
	for _, pod := range pods {
		if pod.workload.ID().Namespace != budget.ID().Namespace || !pod.selectedBy(budget.Map("spec", "selector")) {
			continue
		}
		replicas := a.leastReplicas(pod.workload)
		if replicas == 0 {
			return 0
		}
		total += replicas
	}
	return int(total)
}

func (a App) leastReplicas(workload manifest.Object) int64 {
	id := workload.ID()
	for _, scaler := range a.ofKind("autoscaling", "HorizontalPodAutoscaler") {
		if target := scaler.Map("spec", "scaleTargetRef"); target.Text("kind") == id.Kind && target.Text("name") == id.Name {
			return max(1, scaler.Int("spec", "minReplicas"))
		}
	}
	return workload.Int("spec", "replicas")
}
