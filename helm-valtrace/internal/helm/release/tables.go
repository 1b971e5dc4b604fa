package release

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/valuediff"
)

// PrintChanges prints a table of changes, and then the lines of the long texts among them.
func PrintChanges(p *output.Page, changes []Change) {
	if len(changes) == 0 {
		p.Linef(output.Faint, "No value changes.")
		return
	}
	causes := map[Cause]output.Cell{
		ByUser:     {Text: "set by the user"},
		ByDropping: {Text: "override dropped", Style: output.Red},
		ByDefault:  {Text: "chart default", Style: output.Yellow},
		BySubchart: {Text: "subchart switched", Style: output.Faint},
		ByRollback: {Text: "rollback", Style: output.Cyan},
	}
	table := output.Table{Columns: []output.Column{
		{Title: "KEY"}, {Title: "FROM", Elastic: true}, {Title: "TO", Elastic: true},
		{Title: "CAUSE"}, {Title: "SET BY", Optional: true},
	}}
	for _, change := range changes {
		from, to := output.Sides(change.Change)
		whole := changeRow{key: change.Key, from: from, to: to}
		if change.Origin != nil {
			whole.origin = *change.Origin
		}
		whole.addTo(&table, p, change.Parts, causes[change.Cause])
	}
	p.Table(table)
	for _, change := range changes {
		valuediff.PrintLines(p, change.Parts)
	}
}

// changeRow is a key, or a part of its value, before and after.
type changeRow struct {
	key      string
	from, to output.Cell
	origin   diag.Origin
}

// addTo adds a row for each part of the value, or the row itself if there are none. more stands before the origin.
func (r changeRow) addTo(table *output.Table, p *output.Page, parts []valuediff.Change, more ...output.Cell) {
	for _, part := range parts {
		from, to := part.Cells()
		changeRow{key: part.Key, from: from, to: to, origin: cmp.Or(part.Origin, r.origin)}.addTo(table, p, nil, more...)
	}
	if len(parts) > 0 {
		return
	}
	var place output.Cell
	if r.origin != (diag.Origin{}) {
		place = output.PlaceCell(r.origin)
	}
	valuediff.FromDifference(p, &r.from, &r.to)
	table.Add(slices.Concat([]output.Cell{{Text: r.key}, r.from, r.to}, more, []output.Cell{place})...)
}

// PrintDrift prints where a release differs from its files.
func PrintDrift(p *output.Page, drift []Drift) {
	if len(drift) == 0 {
		p.Linef(output.Green, "No drift: the release has the values of these files.")
		return
	}
	p.Linef(output.Red, "Drift in %s:", output.Count(len(drift), "key"))
	table := output.Table{Columns: []output.Column{
		{Title: "KEY"}, {Title: "DEPLOYED", Elastic: true}, {Title: "IN THESE FILES", Elastic: true}, {Title: "AT"},
	}}
	absent := output.Cell{Text: "(not set)", Style: output.Faint}
	for _, one := range drift {
		deployed, files := output.ValueCell(one.Deployed, output.Plain), output.ValueCell(one.Files, output.Plain)
		switch one.In {
		case "release":
			files = absent
		case "files":
			deployed = absent
		}
		whole := changeRow{key: one.Key, from: deployed, to: files, origin: one.Origin}
		whole.addTo(&table, p, one.Parts)
	}
	p.Table(table)
	for _, one := range drift {
		valuediff.PrintLines(p, one.Parts)
	}
}
