package review

import (
	"fmt"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// outcome says in a few words what happens to an app.
func (a App) outcome() string {
	objects := output.Count(len(a.Objects), "object")
	text := objects + " change"
	switch {
	case a.BaseFailed:
		text = "cannot be compared"
	case a.Failed:
		text = "cannot be rendered"
	case a.Change == values.Added:
		text = "added, with " + objects
	case a.Change == values.Removed:
		text = "removed, with " + objects
	case len(a.Objects) == 0:
		text = "no object changes"
	case len(a.Objects) == 1:
		text += "s"
	}
	text += a.outcomeCounts()
	if a.Replaces != "" {
		text += ", renamed from " + a.Replaces
	}
	if a.Upgrade != nil {
		text += ", " + a.Upgrade.From + " → " + a.Upgrade.To
	}
	return text
}

// summary is the whole report in a sentence or two.
func (r Report) summary() string {
	changed, failed, objects := 0, 0, 0
	findings := append(diag.List{}, r.Findings...)
	for _, app := range r.Apps {
		objects += len(app.Objects)
		findings = append(findings, app.Findings...)
		switch {
		case app.Failed:
			failed++
		case len(app.Objects) > 0:
			changed++
		}
	}
	text := "No object changes"
	switch {
	case objects == 1:
		text = "1 object changes in 1 app"
	case objects > 1:
		text = fmt.Sprintf("%d objects change in %s", objects, output.Count(changed, "app"))
	case failed > 0 || len(r.Unchecked) > 0:
		text = "No change is known"
	}
	if counts := severityCounts(findings.Sorted()); counts != "" {
		text += ", with " + counts
	}
	unchecked := lists.Set(r.Unchecked, func(one Unchecked) string { return one.File })
	return strings.Join(lists.Filter([]string{
		agreeing(len(unchecked), "changed file is not checked.", "changed files are not checked."),
		text + ".",
		agreeing(len(r.Accepted), "finding is accepted.", "findings are accepted."),
		agreeing(failed, "app cannot be compared.", "apps cannot be compared."),
		agreeing(r.Untouched, "app is not touched.", "apps are not touched."),
		agreeing(r.Unused, "changed file feeds no app.", "changed files feed no app."),
	}, isSet), " ")
}

// agreeing puts a number before the words that agree with it. It is "" for 0.
func agreeing(n int, one, many string) string {
	switch n {
	case 0:
		return ""
	case 1:
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// severityCounts is "1 error and 2 warnings", or "".
func severityCounts(findings diag.List) string {
	return sentenceList(lists.Filter([]string{
		agreeing(findings.Count(diag.Error), "error", "errors"),
		agreeing(findings.Count(diag.Warning), "warning", "warnings"),
	}, isSet))
}

func sentenceList(parts []string) string {
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

// firstFew lists some names, and counts the rest.
func firstFew[T any](names []T, spell func(T) string) string {
	const named = 4
	if len(names) <= named {
		return sentenceList(lists.Map(names, spell))
	}
	return sentenceList(append(lists.Map(names[:named-1], spell), fmt.Sprintf("%d more", len(names)-named+1)))
}

func asIs(text string) string { return text }

func (e Ineffective) sentence() string {
	return fmt.Sprintf("%s (%s) %s", e.Key, e.Origin, e.Reason)
}
