package review

import (
	"fmt"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// annotatedRows is how many changes one annotation lists.
const annotatedRows = 10

// GitHub prints annotations: each finding, and at each edited line what it does.
func (r Report) GitHub(p *output.Page) {
	annotations := r.sharedFindings()
	for _, f := range r.Accepted {
		annotations = append(annotations, notice(f.Rule, f.Origin, acceptance(f)))
	}
	var effects merger[diag.Origin]
	lines := map[*shared[diag.Origin]][]string{}
	for _, app := range r.Apps {
		rows, _ := app.shown(false)
		for _, one := range rows {
			for _, cause := range one.Causes {
				if cause.Origin.Line > 0 && (cause.Origin.IsUser() || app.Upgrade == nil) {
					entry := effects.add(cause.Origin.String(), app.ID, cause.Origin)
					lines[entry] = append(lines[entry], app.ID+": "+one.Object+"  "+one.fieldAndChange())
				}
			}
		}
	}
	for _, entry := range effects.all {
		listed := lines[entry]
		if more := len(listed) - annotatedRows; more > 0 {
			listed = append(listed[:annotatedRows], "and "+output.Count(more, "more change"))
		}
		message := fmt.Sprintf("This line changes %s:\n%s", output.Count(len(entry.apps), "app"), strings.Join(listed, "\n"))
		annotations = append(annotations, notice("changes", entry.item, message))
	}
	for _, entry := range r.sharedIneffective() {
		edit := entry.item
		apps := firstFew(entry.apps, func(id string) string { return id })
		message := fmt.Sprintf("No effect in %s: %s %s", apps, edit.Key, edit.Reason)
		annotations = append(annotations, notice("no-effect", edit.Origin, message))
	}
	p.GitHub(annotations.Edited(r.moveToWorkTree))
	for _, note := range r.Notes {
		p.Linef(output.Yellow, "%s", note)
	}
	p.Linef(output.Bold, "%s", r.summary())
}

func notice(title string, at diag.Origin, message string) *diag.Finding {
	return &diag.Finding{Rule: title, Severity: diag.Info, Origin: at, Message: message}
}

// moveToWorkTree moves a finding at a line of the base to its whole file: GitHub cannot annotate a deleted line.
func (r Report) moveToWorkTree(f *diag.Finding) {
	if file, inBase := strings.CutPrefix(f.Origin.Source, r.Base+":"); inBase {
		f.Message = f.Origin.String() + ": " + f.Message
		f.Origin = diag.InFile(file)
	}
}
