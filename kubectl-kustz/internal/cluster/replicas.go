package cluster

import (
	"context"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

const replicasField = "spec.replicas"

func autoscalers() *client.Kind { return builtIn("autoscaling", "v2", "horizontalpodautoscalers") }

// leaveReplicas keeps an apply from setting the count of a workload that has an autoscaler, ours or another.
func (p *Plan) leaveReplicas(ctx context.Context) error {
	listings := map[string]*listing{}
	for _, s := range p.Steps {
		if s.Live.Map("spec")["replicas"] == nil || s.Desired.Map("spec") == nil {
			continue
		}
		if isAmong(s.ID, p.content.Scaled) && s.Desired.Map("spec")["replicas"] == nil {
			s.keepReplicas()
			continue
		}
		found := listings[s.ID.Namespace]
		if found == nil {
			found = &listing{}
			found.objects, found.err = p.client.listEvery(ctx, autoscalers(), s.ID.Namespace)
			listings[s.ID.Namespace] = found
		}
		switch scaler := p.scalerOf(s, found.objects); {
		case found.err != nil && client.StatusOf(found.err).Code == 0:
			return p.client.explain(found.err, "list autoscalers")
		case scaler != nil:
			p.warnOfTwoCounts(s, scaler)
			s.keepReplicas()
		case p.rollback != nil && s.scalerAmong(found.objects) != nil:
			s.losesScaler = true
		case found.err != nil && s.mayBeAutoscaled():
			s.note = "replicas is left as it is: " + whyNot("list "+autoscalers().String(), found.err)
			p.client.warn(warning("autoscale", "%s may have an autoscaler, so %s", s.ID, s.note).
				Fix("apply as someone who can list them, or set the number with kubectl scale"))
			s.keepReplicas()
		}
	}
	return nil
}

// scalerOf returns the autoscaler that the step's object has after the apply, or nil.
func (p *Plan) scalerOf(s *Step, live []manifest.Object) manifest.Object {
	scalers := slices.DeleteFunc(slices.Clone(live), func(scaler manifest.Object) bool {
		return p.step(scaler.ID()) != nil || p.Prune && p.isToBePruned(scaler.ID())
	})
	for _, other := range p.Steps {
		if other.ID.Kind == "HorizontalPodAutoscaler" {
			scalers = append(scalers, other.Desired)
		}
	}
	return s.scalerAmong(scalers)
}

func (s *Step) scalerAmong(scalers []manifest.Object) manifest.Object {
	return lists.Find(scalers, func(scaler manifest.Object) bool {
		target := scaler.Map("spec", "scaleTargetRef")
		return entry{target.Text("apiVersion"), target.Text("kind"), scaler.ID().Namespace, target.Text("name")}.id() == s.ID
	})
}

func (p *Plan) warnOfTwoCounts(s *Step, scaler manifest.Object) {
	if p.project == nil {
		return
	}
	app := p.project.Spec
	replicas, isOurs := app.Service.Replicas, s.ID.Name == app.Name.Value
	for _, worker := range app.Workers {
		if s.ID.Name == app.Name.Value+"-"+worker.Name.Value {
			replicas, isOurs = worker.Replicas, true
		}
	}
	if isOurs && replicas.Given() && s.Desired.Map("spec")["replicas"] != nil {
		p.client.warn(diag.Warnf(replicas.Origin, "replicas is left to %s", scaler.ID()).
			Under("autoscale", replicas.Key.String()).
			Fix("remove one of the two"))
	}
}

// mayBeAutoscaled reports whether the apply would undo a count that someone else chose, or would reset it.
// A count that we alone have set may change, or nobody without that right could scale an app.
func (s *Step) mayBeAutoscaled() bool {
	wanted := s.Desired.Map("spec")["replicas"]
	if wanted == nil {
		return managesReplicas(s.Live) || len(s.takeover.managers) > 0
	}
	onlyOurs := slices.Equal(replicaManagers(s.Live), []string{fieldManager})
	return !onlyOurs && !values.Equal(wanted, s.Live.Map("spec")["replicas"])
}

func (s *Step) keepReplicas() {
	delete(s.Desired.Map("spec"), "replicas")
	// Dropping a field that only we manage would reset it to 1. The autoscaler takes it at its next move.
	if managesReplicas(s.Live) || len(s.takeover.managers) > 0 {
		s.Desired.Map("spec")["replicas"] = s.Live.Map("spec")["replicas"]
	}
}

func managesReplicas(live manifest.Object) bool {
	return slices.Contains(replicaManagers(live), fieldManager)
}

func replicaManagers(live manifest.Object) (managers []string) {
	for _, entry := range live.Items("metadata", "managedFields") {
		if entry.Map("fieldsV1", "f:spec", "f:replicas") != nil {
			managers = append(managers, entry.Text("manager"))
		}
	}
	return managers
}
