package review

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// annotatedRows is how many changes one annotation lists.
const annotatedRows = 10

// GitHub prints annotations: each finding, and at each edited line what it does. The log gets the text of the report,
// because GitHub keeps only a few annotations.
func (r Report) GitHub(p *output.Page) {
	r = r.withoutLocalPaths()
	infos, urgent := lists.Partition(r.sharedFindings(), isInfo)
	infos = slices.DeleteFunc(infos, r.isCounted)
	accepted := lists.Map(r.alike(r.Accepted), func(f finding) *diag.Finding {
		return notice(f.Rule, f.Origin, acceptance(f))
	})
	annotations := slices.Concat(urgent, accepted, r.idleEdits(), r.effects(), infos)
	if rest := p.Annotations(annotations.Edited(r.moveToWorkTree)); len(rest) > 0 {
		r.Text(p)
		return
	}
	p.Notes("", r.Notes)
	r.printVerdict(p)
}

// effects tells at each edited line what it changes.
func (r Report) effects() diag.List {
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
	return lists.Map(effects.all, func(entry *shared[diag.Origin]) *diag.Finding {
		listed := lines[entry]
		if more := len(listed) - annotatedRows; more > 0 {
			listed = append(listed[:annotatedRows], "and "+output.Count(more, "more change"))
		}
		message := fmt.Sprintf("This line changes %s:\n%s", output.Count(len(entry.apps), "app"), strings.Join(listed, "\n"))
		return notice("changes", entry.item, message)
	})
}

// idleEdits tells at each edited line where it has no effect.
func (r Report) idleEdits() diag.List {
	var edits merger[Ineffective]
	for _, app := range r.Apps {
		for _, edit := range app.Ineffective {
			edits.add(edit.sentence(), app.ID, edit)
		}
	}
	return lists.Map(edits.all, func(entry *shared[Ineffective]) *diag.Finding {
		edit := entry.item
		message := fmt.Sprintf("No effect in %s: %s %s", firstFew(entry.apps, asIs), edit.Key, edit.Reason)
		return notice("no-effect", edit.Origin, message)
	})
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
