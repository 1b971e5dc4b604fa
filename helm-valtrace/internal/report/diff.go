package report

import (
	"fmt"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/valuediff"
	"kustz-valtrace/shared/values"
)

// Diff is a release's helm get values beside its --all.
type Diff struct {
	Helm     Helm            `json:"helm"`
	Release  Release         `json:"release"`
	User     map[string]any  `json:"user"`
	All      map[string]any  `json:"all"`
	Rendered map[string]any  `json:"rendered"`
	Keys     []release.Key   `json:"keys"`
	Drift    []release.Drift `json:"drift,omitzero"`
	Live     *live.Drift     `json:"live,omitempty"`
	Notes    []string        `json:"notes"`
	Masked   []string        `json:"masked" secret:"masked"`

	// Statuses are those that were asked for.
	Statuses []release.Status `json:"-"`
	Unified  output.TreeDiff  `json:"-"`
	// FoldDefaults lets a terminal count the defaults, and not list them.
	FoldDefaults bool `json:"-"`
}

// Formats lists the values of --output.
func (Diff) Formats() []output.Format[Diff] {
	return []output.Format[Diff]{
		{Name: "table", Print: Diff.table},
		{Name: "diff", Print: func(r Diff, p *output.Page) { p.TreeDiff(r.Unified) }},
		output.JSONFormat[Diff](),
	}
}

func statusMark(status release.Status) output.Cell {
	return map[release.Status]output.Cell{
		release.Overridden: {Text: "~", Style: output.Yellow},
		release.Redundant:  {Text: "=", Style: output.Cyan},
		release.Added:      {Text: "+", Style: output.Green},
		release.Deleted:    {Text: "-", Style: output.Red},
	}[status]
}

// cellAt shows the value at path in a tree, and is empty if there is none.
func cellAt(tree map[string]any, path values.Path, style output.Style) output.Cell {
	if value, ok := values.Lookup(tree, path); ok {
		return valueCell(value, style)
	}
	return output.Cell{}
}

func (r Diff) table(p *output.Page) {
	p.Linef(output.Bold, "Release %s, %s", r.Release.Name, r.Release)
	table := output.Table{Columns: []output.Column{
		{}, {Title: "KEY"}, {Title: "GET VALUES", Elastic: true}, {Title: "GET VALUES --ALL", Elastic: true},
		{Title: "RENDERED WITH", Elastic: true, Optional: true}, {Title: "CHART DEFAULT", Elastic: true},
		{Title: "SET BY", Optional: true},
	}}
	folded := 0
	for _, key := range r.Keys {
		if r.FoldDefaults && p.Width() > 0 && key.Status == release.Default && key.Rendered == nil {
			folded++
			continue
		}
		var rendered, original, origin output.Cell
		if key.Rendered != nil {
			rendered = valueCell(*key.Rendered, output.Yellow)
		}
		if key.HasDefault {
			original = valueCell(key.Default, output.Faint)
		}
		if key.Origin != nil {
			origin = output.PlaceCell(*key.Origin)
		}
		user, all := cellAt(r.User, key.Path, output.Bold), cellAt(r.All, key.Path, output.Plain)
		table.Add(statusMark(key.Status), output.Cell{Text: key.Key}, user, all, rendered, original, origin)
	}
	if len(table.Rows) > 0 || folded == 0 {
		p.Table(table)
	}
	p.Linef(output.Plain, "%s.", r.counts())
	if folded > 0 {
		p.Linef(output.Faint, "Add --all to list the defaults too.")
	}
	printNotes(p, "", r.Notes)
	if r.Live == nil {
		printNotLive(p)
	}
	if r.Drift != nil {
		p.Blank()
		printDrift(p, r.Drift)
	}
	if r.Live != nil {
		p.Blank()
		printLive(p, r.Live)
	}
}

// counts spells "5 overridden, 0 redundant, …".
func (r Diff) counts() string {
	counts := release.CountStatuses(r.Keys)
	var parts []string
	for _, status := range r.Statuses {
		words := string(status)
		if status == release.Default {
			words = "left at their defaults"
		}
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], words))
	}
	return strings.Join(parts, ", ")
}

func printDrift(p *output.Page, drift []release.Drift) {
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
		deployed, files := valueCell(one.Deployed, output.Plain), valueCell(one.Files, output.Plain)
		switch one.In {
		case "release":
			files = absent
		case "files":
			deployed = absent
		}
		whole := changeRow{key: one.Key, from: deployed, to: files, origin: one.Origin}
		for _, row := range whole.split(p, one.Parts) {
			table.Add(output.Cell{Text: row.key}, row.from, row.to, row.place())
		}
	}
	p.Table(table)
	for _, one := range drift {
		valuediff.PrintLines(p, one.Parts)
	}
}
