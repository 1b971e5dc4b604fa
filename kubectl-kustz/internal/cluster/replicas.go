package cluster

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
)

func autoscalers() *kind { return builtIn("autoscaling", "v2", "horizontalpodautoscalers") }

// leaveReplicas keeps an apply from setting the count of a workload that has an autoscaler, ours or another.
func (p *Plan) leaveReplicas(scalers []manifest.Object) {
	scalers = slices.DeleteFunc(scalers, func(live manifest.Object) bool {
		return p.step(live.ID()) != nil || p.Prune && p.stale(live.ID()) != nil
	})
	for _, s := range p.Steps {
		if s.ID.Kind == "HorizontalPodAutoscaler" {
			scalers = append(scalers, s.Desired)
		}
	}
	for _, scaler := range scalers {
		target := scaler.Map("spec", "scaleTargetRef")
		s := p.step(entry{target.Text("apiVersion"), target.Text("kind"), scaler.ID().Namespace, target.Text("name")}.id())
		if s == nil || s.Live.Map("spec")["replicas"] == nil || s.Desired.Map("spec") == nil {
			continue
		}
		if replicas := p.project.Spec.Service.Replicas; replicas.Given() && s.Desired.Map("spec")["replicas"] != nil && s.ID.Name == p.project.Spec.Name.Value {
			p.client.warn(diag.Warnf(replicas.Origin, "replicas is left to %s", scaler.ID()).Under("autoscale", replicas.Key.String()).
				Fix("remove one of the two"))
		}
		delete(s.Desired.Map("spec"), "replicas")
		// Dropping a field that only we manage would reset it to 1. The autoscaler takes it at its next move.
		if managesReplicas(s.Live) || len(s.takeover.managers) > 0 {
			s.Desired.Map("spec")["replicas"] = s.Live.Map("spec")["replicas"]
		}
	}
}

func managesReplicas(live manifest.Object) bool {
	return slices.ContainsFunc(live.Items("metadata", "managedFields"), func(entry manifest.Object) bool {
		return entry.Text("manager") == fieldManager && entry.Map("fieldsV1", "f:spec", "f:replicas") != nil
	})
}
