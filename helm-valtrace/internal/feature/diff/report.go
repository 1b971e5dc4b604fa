package diff

import (
	"fmt"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Report is a release's helm get values beside its --all.
type Report struct {
	Helm     engine.Info     `json:"helm"`
	Release  release.Summary `json:"release"`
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
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{
		{Name: "table", Print: Report.table},
		{Name: "diff", Print: func(r Report, p *output.Page) { p.TreeDiff(r.Unified) }},
		output.JSONFormat[Report](),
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
		return output.ValueCell(value, style)
	}
	return output.Cell{}
}

func (r Report) table(p *output.Page) {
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
			rendered = output.ValueCell(*key.Rendered, output.Yellow)
		}
		if key.HasDefault {
			original = output.ValueCell(key.Default, output.Faint)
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
	p.Notes("", r.Notes)
	if r.Live == nil {
		live.PrintSkipped(p)
	}
	if r.Drift != nil {
		p.Blank()
		release.PrintDrift(p, r.Drift)
	}
	if r.Live != nil {
		p.Blank()
		live.PrintDrift(p, r.Live)
	}
}

// counts spells "5 overridden, 0 redundant, …".
func (r Report) counts() string {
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

// Next shows how the release came by its values.
func (r Report) Next(made followup.Call) followup.Step {
	call := made.To("history", r.Release.Name).Without("namespace").With("namespace", r.Release.Namespace)
	return followup.Step{Purpose: "To see which revision changed each value", Call: call}
}
