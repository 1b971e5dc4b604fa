package lint

import (
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/workspace"
)

// patches takes the render through the steps that follow Helm. A part of a render would make patches look idle.
func (l *linter) patches() {
	r := l.rendered
	if len(l.After.Steps) == 0 || r == nil || len(r.stops) > 0 || r.Excused != "" || len(l.User.Unread) > 0 {
		return
	}
	documents, major := engine.Documents(r.Files), l.Chart.Engine.Major()
	if postrender.NeedsCRDs(l.After) {
		documents = append(postrender.CRDs(l.Chart.Chart, l.Trace.Computed.Mounts), documents...)
	}
	output, err := postrender.Run(l.ctx, l.After, major, documents)
	if err != nil {
		l.findings = append(l.findings, diag.From(err)...)
		return
	}
	if l.Secrets != nil {
		output.LearnSecrets(l.Secrets)
	}
	l.unmatchedPatches(output, documents)
	l.patchedFields(output)
}

func (l *linter) unmatchedPatches(output *postrender.Output, documents []engine.Manifest) {
	unmatched := unmatchedIn(output)
	withHooks := unmatched
	if major := l.Chart.Engine.Major(); len(unmatched) > 0 && !postrender.PatchesHooks(l.After, major) {
		all := l.After
		all.Hooks = target.HooksPatched
		if output, err := postrender.Run(l.ctx, all, major, documents); err == nil {
			withHooks = unmatchedIn(output)
		}
	}
	for _, patch := range unmatched {
		if !slices.ContainsFunc(withHooks, func(other postrender.Patch) bool { return other.Origin == patch.Origin }) {
			l.report(diag.Warning, kustomize.RuleUnmatchedPatch, nil, patch.Origin,
				"this patch matches only a hook, and this helm-controller does not post-render hooks").
				Fix("use the chart's values for it, or postRenderStrategy: combined from helm-controller 1.6")
			continue
		}
		finding := l.report(diag.Warning, kustomize.RuleUnmatchedPatch, nil, patch.Origin,
			"this patch matches no object that the chart renders").
			Fix("check its target against the output of blame")
		if patch.Hint != "" && patch.Step.Inflates {
			finding.Fix("%s", patch.Hint)
		}
	}
}

// unmatchedIn leaves out the patches that other releases or other overlays may have a use for.
func unmatchedIn(output *postrender.Output) (unmatched []postrender.Patch) {
	isDone := map[diag.Origin]bool{}
	for _, patch := range output.Patches {
		isOwn := !patch.Step.Inflates || workspace.Contains(patch.Step.Request.Dir, path.Dir(patch.Origin.Source))
		isDone[patch.Origin] = isDone[patch.Origin] || patch.Matched || patch.Step.IsShared || !isOwn
	}
	for _, patch := range output.Patches {
		if !isDone[patch.Origin] {
			unmatched, isDone[patch.Origin] = append(unmatched, patch), true
		}
	}
	return unmatched
}

// patchedFields reports the fields that a step writes, and that the API server would refuse.
func (l *linter) patchedFields(output *postrender.Output) {
	var objects []kustomize.Object
	for _, object := range output.Objects {
		if object.Traced.Node != nil {
			objects = append(objects, object.Traced)
		}
	}
	reported := map[diag.Origin]bool{}
	for _, finding := range kustomize.Check(objects, nil) {
		if at := finding.Origin; at.Kind != diag.Chart && !reported[at] {
			reported[at] = true
			l.report(finding.Severity, finding.Rule, nil, at, "%s", finding.Message).Fix("%s", finding.Hint)
		}
	}
}
