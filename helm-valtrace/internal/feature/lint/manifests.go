package lint

import (
	"context"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// askManifests is Ask for an app that has no chart.
func (q Question) askManifests(ctx context.Context, job *session.Job, r Report) (Report, error) {
	built := job.Build(ctx)
	findings := slices.Concat(job.Target.Findings, built.Findings)
	for _, finding := range kustomize.Check(built.Objects, built.Patches) {
		// The object is left out of the key, because each app may give it another name.
		if _, field, isField := strings.Cut(finding.Key, " "); isField {
			finding.Key = field
		}
		finding.Origin.Via = ""
		findings.Add(finding)
	}
	if job.Target.HasCluster() {
		objects := lists.Map(built.Objects, func(object kustomize.Object) *values.Node { return object.Node })
		r.Claims = claimsOf(job.Target, objects)
	}
	r.Matched, r.Failures = matchedPatches(built), Failures(built.Err)
	r.Findings = append(Filter(findings, q.Disabled, job.Workspace.Files), r.Failures...).Sorted()
	r.Notes, r.Files = job.Notes(), filesOf(job, nil)
	return r, ctx.Err()
}

func matchedPatches(built target.Built) (matched []diag.Origin) {
	for _, patch := range built.Patches {
		if patch.Matched {
			matched = append(matched, patch.Origin)
		}
	}
	return matched
}

// excuseSharedPatches drops the findings about a patch that matches in any app, chosen or not. That about a
// component's patch is only a note if an app that was not built may use the component.
func excuseSharedPatches(
	ctx context.Context, s *session.Session, apps repository.Apps, results []AppResult, matched []diag.Origin,
) error {
	isUnmatched := func(f *diag.Finding) bool { return f.Rule == kustomize.RuleUnmatchedPatch }
	if !slices.ContainsFunc(results, func(app AppResult) bool { return slices.ContainsFunc(app.Findings, isUnmatched) }) {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(apps.Others), target.Target.IsRelease)
	answers, err := session.AskAll(ctx, s, others, "Building the other apps",
		func(ctx context.Context, job *session.Job) ([]diag.Origin, error) {
			built := job.Build(ctx)
			return matchedPatches(built), built.Err
		})
	isPart, isMatched := apps.IsPart, map[string]bool{}
	for _, answer := range answers {
		matched, isPart = append(matched, answer.Report.Report()...), isPart || answer.Err != nil
	}
	for _, origin := range matched {
		isMatched[origin.Position()] = true
	}
	for i, app := range results {
		for _, f := range app.Findings {
			if isUnmatched(f) && isPart && isComponent(s.Workspace, f.Origin.Source) {
				f.Severity = diag.Info
			}
		}
		results[i].Findings = slices.DeleteFunc(app.Findings, func(f *diag.Finding) bool {
			return isUnmatched(f) && isMatched[f.Origin.Position()]
		})
	}
	return err
}

func isComponent(w *workspace.Workspace, name string) bool {
	file, err := w.Read(name)
	if err != nil || !kustomize.IsFile(name) {
		return false
	}
	root, _ := provider.ReadYAML(file.Span()) // it has been built
	return root.TextAt("kind") == "Component"
}
