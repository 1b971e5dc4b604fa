package cmd

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/release"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

func narrowChanges(changes []release.Change, glob values.Glob) []release.Change {
	return slices.DeleteFunc(changes, func(change release.Change) bool { return !glob.Match(change.Path) })
}

func maskChanges(mask *render.Redaction, changes []release.Change) []release.Change {
	masked := slices.Clone(changes)
	for i, change := range masked {
		masked[i].From, masked[i].To = mask.Value(change.Path, change.From), mask.Value(change.Path, change.To)
	}
	return masked
}

func printChanges(out *render.Printer, changes []release.Change) {
	if len(changes) == 0 {
		out.Linef(render.Faint, "No value changes.")
		return
	}
	causes := map[release.Cause]render.Cell{
		release.ByUser:     {Text: "set by the user"},
		release.ByDropping: {Text: "override dropped", Style: render.Red},
		release.ByDefault:  {Text: "chart default", Style: render.Yellow},
		release.BySubchart: {Text: "subchart switched", Style: render.Faint},
		release.ByRollback: {Text: "rollback", Style: render.Cyan},
	}
	table := render.Table{Columns: []render.Column{{Title: "KEY"}, {Title: "FROM", Elastic: true}, {Title: "TO", Elastic: true},
		{Title: "CAUSE"}, {Title: "SET BY", Optional: true}}}
	for _, change := range changes {
		from, to := out.Sides(change.Change)
		var origin render.Cell
		if change.Origin != nil {
			origin = render.PlaceCell(*change.Origin)
		}
		table.Add(render.Cell{Text: change.Key}, from, to, causes[change.Cause], origin)
	}
	out.Table(table)
}
