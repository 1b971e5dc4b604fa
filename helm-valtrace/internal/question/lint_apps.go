package question

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/source"
)

// AskAll lints the chosen apps of a repository, and reports each line once. Each part is masked by its own app's job.
func (q Lint) AskAll(ctx context.Context, r *session.Runner, apps repository.Apps) (report.Lint, error) {
	q.Partial, q.cache = true, &lint.Cache{}
	answers, err := session.AskAll(ctx, r, apps.Chosen, "Checking the apps", q.Ask)
	if err != nil {
		return report.Lint{}, err
	}
	whole := report.Lint{
		Helm:  describeHelm(r.Engine(ctx, target.Target{})),
		Rules: append(Rules(), lint.FailureRules()...),
	}
	var results []lint.AppResult
	var failures []lint.AppResult
	var notes appNotes
	for i, answer := range answers {
		one, app := answer.Report.Report(), apps.Chosen[i]
		if answer.Err != nil {
			one.Findings, one.Failures = lint.Failures(answer.Err), lint.Failures(answer.Err)
		} else if i == 0 {
			whole.Helm, whole.Files = one.Helm, one.Files
		}
		results = append(results, lint.AppResult{
			ID: app.ID, Reads: app.Footprint(), Findings: one.Findings, Whole: one.Whole,
		})
		failures = append(failures, lint.AppResult{ID: app.ID, Findings: one.Failures})
		notes.add(app.ID, one.Notes)
	}
	for _, app := range apps.Others {
		results = append(results, lint.AppResult{ID: app.ID, Reads: app.Footprint()})
	}
	problems := lint.Filter(lint.Failures(apps.Problems), q.Disabled, r.Workspace.Files)
	whole.Findings, whole.Failures = append(lint.Merge(results), problems...).Sorted(), lint.Merge(failures)
	for _, problem := range problems {
		if problem.Severity == diag.Error {
			whole.Failures.Add(problem)
		}
	}
	whole.Notes = notes.sentences()
	return whole, nil
}

var printsAllValues = regexp.MustCompile(
	`^\s*(values(Object)?: *)?\{\{.*((toYaml|toJson|omit) +\$?\.Values[^.]|\.Values *\|)`)

// excuseHandedDown makes a note of an unknown key where an app of apps hands all its own values to a child.
// The key is then meant for the parent or for another child.
func excuseHandedDown(findings diag.List, files *source.Set) {
	for _, f := range findings {
		if f.Rule != "unknown-key" {
			continue
		}
		if file := files.Lookup(f.Origin.Source); file != nil && printsAllValues.MatchString(file.Line(f.Origin.Line)) {
			f.Severity = diag.Info
		}
	}
}

// appNotes gathers the notes of many apps, each once.
type appNotes struct {
	notes []string
	apps  map[string][]string
}

func (n *appNotes) add(app string, notes []string) {
	if n.apps == nil {
		n.apps = map[string][]string{}
	}
	for _, note := range notes {
		if n.apps[note] == nil {
			n.notes = append(n.notes, note)
		}
		if !slices.Contains(n.apps[note], app) {
			n.apps[note] = append(n.apps[note], app)
		}
	}
}

// sentences is never nil.
func (n *appNotes) sentences() []string {
	const named = 3
	sentences := []string{}
	for _, note := range n.notes {
		apps := strings.Join(n.apps[note], ", ")
		if len(n.apps[note]) > named {
			apps = output.Count(len(n.apps[note]), "app")
		}
		sentences = append(sentences, fmt.Sprintf("%s: %s", apps, note))
	}
	return sentences
}
