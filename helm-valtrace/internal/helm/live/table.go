package live

import (
	"cmp"
	"time"

	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/valuediff"
	"kustz-valtrace/shared/values"
)

// PrintSkipped says that the live objects were not read.
func PrintSkipped(p *output.Page) {
	p.Linef(output.Faint, "The live objects were not compared. Add --live to see changes by hand.")
}

// PrintDrift prints the fields in which the live objects differ from the release.
func PrintDrift(p *output.Page, drift *Drift) {
	objects := output.Count(drift.Objects, "live object")
	if byHand := drift.ByHand(); byHand > 0 {
		p.Linef(output.Red, "%s by hand in %s:", output.Count(byHand, "change"), objects)
	} else {
		p.Linef(output.Green, "No change by hand in %s.", objects)
	}
	table := output.Table{Columns: []output.Column{
		{Title: "OBJECT"}, {Title: "FIELD"}, {Title: "DEPLOYED", Elastic: true}, {Title: "LIVE", Elastic: true},
		{Title: "MANAGER", Optional: true}, {Title: "LAST WROTE", Optional: true}, {Title: "UPGRADE", Optional: true},
	}}
	for _, change := range drift.Changes {
		deployed, now := liveSides(change)
		valuediff.FromDifference(p, &deployed, &now)
		manager := output.Cell{Text: cmp.Or(change.Manager, "(not recorded)")}
		if !change.ByHand {
			manager = output.Cell{Text: change.Manager + " (controller)", Style: output.Faint}
		}
		wrote := output.Cell{Style: output.Faint}
		if !change.Time.IsZero() {
			wrote.Text = change.Time.Format(time.RFC3339)
		}
		styles := map[Fate]output.Style{Conflict: output.Red, Overwritten: output.Yellow}
		fate := output.Cell{Text: string(change.Upgrade), Style: styles[change.Upgrade]}
		field := output.Cell{Text: change.Display.Name}
		table.Add(output.Cell{Text: change.Object}, field, deployed, now, manager, wrote, fate)
	}
	if len(table.Rows) > 0 {
		p.Table(table)
	}
	for _, change := range drift.Changes {
		if change.Display.Lines != nil {
			p.Linef(output.Plain, "%s %s:", change.Object, change.Display.Name)
			p.DiffLines(change.Display.Lines.Lines())
		}
	}
	for _, unread := range drift.Unread {
		p.Linef(output.Yellow, "%s could not be read: %s", unread.Object, unread.Reason)
	}
}

func liveSides(change Change) (deployed, now output.Cell) {
	shown := change.Display
	switch {
	case change.Field == "":
		return output.Cell{}, output.Cell{Text: "(deleted)", Style: output.Red}
	case shown.Lines != nil:
		return output.Cell{Text: valuediff.CountLines(shown.From)}, output.Cell{Text: valuediff.CountLines(shown.To)}
	case change.Change == values.Changed && shown.To == nil:
		change.Change = values.Removed
	}
	return valuediff.Change{Change: change.Change, From: shown.From, To: shown.To}.Cells()
}
