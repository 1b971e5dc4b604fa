package blame

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// afterSteps returns the objects that the target's tool makes of each manifest. It is nil if they stay as they are.
func afterSteps(
	ctx context.Context, job *session.Job, t *provenance.Trace, manifests []*probe.Manifest,
) (map[*probe.Manifest][]postrender.Object, error) {
	if !postrender.IsNeeded(job.Target.After) {
		return nil, nil
	}
	var crds []engine.Manifest
	if postrender.NeedsCRDs(job.Target.After) {
		crds = postrender.CRDs(t.Chart.Chart, t.Computed.Mounts)
	}
	rendered := lists.Map(manifests, func(one *probe.Manifest) engine.Manifest { return one.Manifest })
	output, err := job.PostRender(ctx, t, crds, rendered)
	if err != nil {
		return nil, err
	}
	objects := map[*probe.Manifest][]postrender.Object{}
	for _, object := range output.Objects {
		if i := object.Document - len(crds); i >= 0 {
			objects[manifests[i]] = append(objects[manifests[i]], object)
		}
	}
	return objects, nil
}

// markOverridden changes the verdict on each key that has lost all its fields to the steps.
func markOverridden(verdicts []probe.Verdict, marks []probe.Mark) {
	for i, verdict := range verdicts {
		isIt := func(key values.Key) bool { return key.Key == verdict.Key.Key }
		hasIt := func(mark probe.Mark) bool { return slices.ContainsFunc(mark.Keys, isIt) }
		if len(verdict.Effects) > 0 && !slices.ContainsFunc(marks, hasIt) {
			verdicts[i].Status = probe.Overridden
		}
	}
}
