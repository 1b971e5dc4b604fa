package lint

import (
	"cmp"
	"context"
	"regexp"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// AskAll lints the chosen apps of a repository, and reports each line once. Each part is masked by its own app's job.
func (q Question) AskAll(ctx context.Context, r *session.Session, apps repository.Apps) (Report, error) {
	q.Partial, q.Cache = true, cmp.Or(q.Cache, &Cache{})
	answers, err := session.AskAll(ctx, r, apps.Chosen, "Checking the apps", q.Ask)
	if err != nil {
		return Report{}, err
	}
	whole := Report{
		Helm:  engine.InfoOf(r.Engine(ctx, target.Target{})),
		Rules: append(AllRules(), FailureRules()...),
	}
	var results []AppResult
	var failures []AppResult
	var notes session.AppNotes
	claims := make([][]Claim, len(answers))
	for i, answer := range answers {
		one, app := answer.Report.Report(), apps.Chosen[i]
		if answer.Err != nil {
			one.Findings, one.Failures = Failures(answer.Err), Failures(answer.Err)
		} else if i == 0 {
			whole.Helm, whole.Files = one.Helm, one.Files
		}
		results = append(results, AppResult{
			ID: app.ID, Reads: app.Footprint(), Findings: one.Findings, Whole: one.Whole,
		})
		failures = append(failures, AppResult{ID: app.ID, Findings: one.Failures})
		notes.Add(app.ID, one.Notes)
		claims[i], whole.Matched = one.Claims, append(whole.Matched, one.Matched...)
	}
	if err := excuseSharedPatches(ctx, r, apps, results, whole.Matched); err != nil {
		return Report{}, err
	}
	for _, duplicate := range duplicateObjects(apps, claims) {
		duplicate.Findings = Filter(duplicate.Findings, q.Disabled, r.Workspace.Files)
		results = append(results, duplicate)
	}
	for _, app := range apps.Others {
		results = append(results, AppResult{ID: app.ID, Reads: app.Footprint()})
	}
	problems := Filter(Failures(apps.Problems), q.Disabled, r.Workspace.Files)
	whole.Findings, whole.Failures = append(Merge(results), problems...).Sorted(), Merge(failures)
	whole.Failures = append(whole.Failures, problems.Errors()...)
	whole.Notes = notes.Sentences()
	return whole, nil
}

var printsAllValues = regexp.MustCompile(
	`^\s*(values(Object)?: *)?\{\{.*((toYaml|toJson|omit) +\$?\.Values[^.]|\.Values *\|)`)

// ExcuseHandedDown makes a note of an unknown key where an app of apps hands all its own values to a child.
// The key is then meant for the parent or for another child.
func ExcuseHandedDown(findings diag.List, files *source.Set) {
	for _, f := range findings {
		if f.Rule != "unknown-key" {
			continue
		}
		if file := files.Lookup(f.Origin.Source); file != nil && printsAllValues.MatchString(file.Line(f.Origin.Line)) {
			f.Severity = diag.Info
		}
	}
}
