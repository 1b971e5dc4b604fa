package review

import (
	"fmt"
	"strings"

	"kustz-valtrace/shared/diag"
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
	text += "."
	switch n := len(r.Accepted); {
	case n == 1:
		text += " 1 finding is accepted."
	case n > 1:
		text += fmt.Sprintf(" %d findings are accepted.", n)
	}
	if failed > 0 {
		text += " " + output.Count(failed, "app") + " cannot be compared."
	}
	switch {
	case r.Untouched == 1:
		text += " 1 app is not touched."
	case r.Untouched > 1:
		text += fmt.Sprintf(" %d apps are not touched.", r.Untouched)
	}
	switch {
	case r.Unused == 1:
		text += " 1 changed file feeds no app."
	case r.Unused > 1:
		text += fmt.Sprintf(" %d changed files feed no app.", r.Unused)
	}
	return r.uncheckedSentence() + text
}

// severityCounts is "1 error and 2 warnings", or "".
func severityCounts(findings diag.List) string {
	var parts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		if n := findings.Count(severity); n > 0 {
			parts = append(parts, output.Count(n, string(severity)))
		}
	}
	return sentenceList(parts)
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
	var parts []string
	for i, name := range names {
		if i == named-1 && len(names) > named {
			parts = append(parts, fmt.Sprintf("%d more", len(names)-i))
			break
		}
		parts = append(parts, spell(name))
	}
	return sentenceList(parts)
}

func asIs(text string) string { return text }

func (e Ineffective) sentence() string {
	return fmt.Sprintf("%s (%s) %s", e.Key, e.Origin, e.Reason)
}
