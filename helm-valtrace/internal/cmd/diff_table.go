package cmd

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/release"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

func statusMark(status release.Status) render.Cell {
	return map[release.Status]render.Cell{
		release.Overridden: {Text: "~", Style: render.Yellow},
		release.Redundant:  {Text: "=", Style: render.Cyan},
		release.Added:      {Text: "+", Style: render.Green},
		release.Deleted:    {Text: "-", Style: render.Red},
	}[status]
}

// valueCell shows the value at path in a tree, and is empty if there is none.
func valueCell(out *render.Printer, tree map[string]any, path values.Path, style render.Style) render.Cell {
	if value, ok := values.Lookup(tree, path); ok {
		return render.Cell{Text: out.Value(path, value), Style: style}
	}
	return render.Cell{}
}

func (r diffReport) print(out *render.Printer) {
	out.Linef(render.Bold, "Release %s, %s", r.Release.Name, r.Release)
	table := render.Table{Columns: []render.Column{{}, {Title: "KEY"}, {Title: "GET VALUES", Elastic: true}, {Title: "GET VALUES --ALL", Elastic: true},
		{Title: "RENDERED WITH", Elastic: true, Optional: true}, {Title: "CHART DEFAULT", Elastic: true}, {Title: "SET BY", Optional: true}}}
	for _, key := range r.Keys {
		var rendered, origin render.Cell
		if key.Rendered != nil {
			rendered = render.Cell{Text: out.Value(key.Path, *key.Rendered), Style: render.Yellow}
		}
		if key.Origin != nil {
			origin = render.PlaceCell(*key.Origin)
		}
		table.Add(statusMark(key.Status), render.Cell{Text: key.Key}, valueCell(out, r.User, key.Path, render.Bold),
			valueCell(out, r.All, key.Path, render.Plain), rendered, valueCell(out, r.defaults, key.Path, render.Faint), origin)
	}
	out.Table(table)
	out.Linef(render.Plain, "%s.", r.counts)
	for _, note := range r.Notes {
		out.Linef(render.Yellow, "%s", note)
	}
	if r.Drift != nil {
		out.Blank()
		printDrift(out, r.Drift)
	}
}

func printDrift(out *render.Printer, drift []release.Drift) {
	if len(drift) == 0 {
		out.Linef(render.Green, "No drift: the release has the values of these files.")
		return
	}
	out.Linef(render.Red, "Drift in %s:", render.Count(len(drift), "key"))
	table := render.Table{Columns: []render.Column{{Title: "KEY"}, {Title: "DEPLOYED", Elastic: true}, {Title: "IN THESE FILES", Elastic: true}, {Title: "AT"}}}
	for one := range slices.Values(drift) {
		deployed, files := render.Cell{Text: out.Value(one.Path, one.Deployed)}, render.Cell{Text: out.Value(one.Path, one.Files)}
		switch absent := (render.Cell{Text: "(not set)", Style: render.Faint}); one.In {
		case "release":
			files = absent
		case "files":
			deployed = absent
		}
		table.Add(render.Cell{Text: one.Key}, deployed, files, render.PlaceCell(one.Origin))
	}
	out.Table(table)
}
