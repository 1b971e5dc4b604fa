package risk

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// exposure finds a Service that more of the world can reach than before.
func (f *finder) exposure(pair manifest.Pair) {
	if kindOf(pair.To) != "Service" {
		return
	}
	from, to := f.predecessor(pair), pair.To
	fromType, toType := from.Text("spec", "type"), to.Text("spec", "type")
	var how, field string
	switch public := toType == "LoadBalancer" && !isInternal(to); {
	case public && fromType != "LoadBalancer":
		how, field = "gets a load balancer that is not marked as internal", "spec.type"
	case public && isInternal(from):
		how, field = "no longer marks its load balancer as internal", "metadata.annotations"
	case public && limitsSources(from) && !limitsSources(to):
		how, field = "opens its load balancer to every address", "spec.loadBalancerSourceRanges"
	case toType == "NodePort" && fromType != "NodePort" && fromType != "LoadBalancer":
		how, field = "opens a port on every node", "spec.type"
	case len(to.Texts("spec", "externalIPs")) > len(from.Texts("spec", "externalIPs")):
		how, field = "gets an external address", "spec.externalIPs"
	default:
		return
	}
	f.report(risk{
		rule: PublicService, severity: diag.Warning,
		message: fmt.Sprintf("%s %s", to.ID(), how),
		fix:     "check that it should be reachable from outside the cluster",
	}, f.causes(to, field))
}

// isInternal knows the clouds' annotations by their common form: NAME-internal: "true", or a type that is "internal".
func isInternal(service manifest.Object) bool {
	for name, value := range service.Map("metadata", "annotations") {
		setting := strings.ToLower(fmt.Sprint(value))
		if !strings.Contains(name, "load-balancer") && !strings.Contains(name, "loadbalancer") {
			continue
		}
		switchedOn := strings.Contains(name, "internal") && (setting == "true" || setting == "0.0.0.0/0")
		if switchedOn || slices.Contains([]string{"internal", "intranet", "private"}, setting) {
			return true
		}
	}
	return false
}

func limitsSources(service manifest.Object) bool {
	ranges := service.Texts("spec", "loadBalancerSourceRanges")
	return len(ranges) > 0 && !slices.Contains(ranges, "0.0.0.0/0") && !slices.Contains(ranges, "::/0")
}
