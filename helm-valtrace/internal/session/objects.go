package session

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Objects returns a release's objects as its tool would apply them: the chart's crds/ first, and all of them after
// the steps that follow Helm. It leaves out the marks by which the tool knows its own. The job learns their secrets.
func (j *Job) Objects(ctx context.Context) ([]postrender.Object, error) {
	t, err := j.Trace(ctx)
	if err != nil {
		return nil, err
	}
	return j.ObjectsOf(ctx, t, probe.New(t, j.RenderOptions()))
}

// ObjectsOf is Objects for a caller that has more to ask of the analysis.
func (j *Job) ObjectsOf(
	ctx context.Context, t *provenance.Trace, analysis *probe.Analysis,
) ([]postrender.Object, error) {
	manifests, err := analysis.Rendered()
	if err == nil && !j.ShowSecrets {
		err = j.learnRender(ctx, t, analysis, manifests)
	}
	if err != nil {
		return nil, err
	}
	var crds []engine.Manifest
	if j.Target.After.CRDs.AreDeployed() {
		crds = postrender.CRDs(t.Chart.Chart, t.Computed.Mounts)
	}
	output, err := j.PostRender(ctx, t, crds, manifests)
	if err != nil {
		return nil, err
	}
	return output.Objects, nil
}

// learnRender probes the secret values alone, to find what the templates make of them.
func (j *Job) learnRender(
	ctx context.Context, t *provenance.Trace, analysis *probe.Analysis, manifests []engine.Manifest,
) (err error) {
	texts := lists.Map(manifests, func(one engine.Manifest) string { return one.Text + "\n" })
	j.Secrets.LearnManifests(texts, t.User.Values)
	known := j.Secrets.Freeze()
	keys := slices.DeleteFunc(t.User.Root.Keys(), func(key values.Key) bool {
		masked, _ := known.Value(key.Path, key.Value)
		return masked != secret.Masked(secret.Mask)
	})
	if len(keys) > 0 {
		_, err = j.Judge(ctx, analysis, keys, func(values.Key) bool { return false })
	}
	return err
}

// PostRender takes some CRDs and then the real render through the target's steps, and learns the steps' secrets.
func (j *Job) PostRender(
	ctx context.Context, t *provenance.Trace, crds, manifests []engine.Manifest,
) (*postrender.Output, error) {
	output, err := j.steps.Run(ctx, j.Target.After, t.Chart.Engine.Major(), slices.Concat(crds, manifests))
	if err == nil {
		output.LearnSecrets(j.Secrets)
		j.Note(output.Notes...)
	}
	return output, err
}
