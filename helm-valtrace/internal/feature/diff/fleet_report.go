package diff

import (
	"strconv"

	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/shared/output"
)

// FleetReport sums up every release in a cluster.
type FleetReport struct {
	Releases []FleetRelease `json:"releases"`
	Masked   []string       `json:"masked" secret:"masked"`

	// Narrowed says that --key or --status was given, so that the table lists keys and not counts.
	Narrowed bool `json:"-"`
}

// FleetRelease is one release.
type FleetRelease struct {
	release.Summary
	Counts map[release.Status]int `json:"counts"`
	// Keys leaves out the defaults, unless --key or --status asks for them.
	Keys []release.Key `json:"keys"`
	// MaybeReused says that most keys are redundant, as after --reuse-values.
	MaybeReused bool   `json:"maybeReused"`
	Error       string `json:"error,omitempty"`
}

// Formats lists the values of --output.
func (FleetReport) Formats() []output.Format[FleetReport] {
	return []output.Format[FleetReport]{{Name: "table", Print: FleetReport.table}, output.JSONFormat[FleetReport]()}
}

func (r FleetReport) table(p *output.Page) {
	if r.Narrowed {
		r.printKeys(p)
		return
	}
	table := output.Table{Columns: []output.Column{
		{Title: "NAMESPACE"}, {Title: "RELEASE"}, {Title: "REVISION"}, {Title: "CHART", Elastic: true},
		{Title: "~"}, {Title: "="}, {Title: "+"}, {Title: "-"}, {Title: "DEFAULT"},
		{Title: "NOTE", Elastic: true, Optional: true},
	}}
	for _, one := range r.Releases {
		row := []output.Cell{
			{Text: one.Namespace}, {Text: one.Name, Style: output.Bold}, {Text: strconv.Itoa(one.Revision)}, {Text: one.Chart},
		}
		for _, status := range release.Statuses() {
			var cell output.Cell
			if one.Error == "" {
				cell.Text = strconv.Itoa(one.Counts[status])
			}
			row = append(row, cell)
		}
		table.Add(append(row, one.note())...)
	}
	p.Table(table)
	p.Linef(output.Faint, "%s. Keys are overridden (~), redundant (=), added (+) or deleted (-).",
		output.Count(len(r.Releases), "release"))
}

func (r FleetRelease) note() output.Cell {
	switch {
	case r.Error != "":
		return output.Cell{Text: "unreadable", Style: output.Red}
	case r.Status != "deployed":
		return output.Cell{Text: r.Status, Style: output.Yellow}
	case r.MaybeReused:
		return output.Cell{Text: "--reuse-values?", Style: output.Yellow}
	}
	return output.Cell{}
}

func (r FleetReport) printKeys(p *output.Page) {
	table := output.Table{Columns: []output.Column{
		{}, {Title: "NAMESPACE"}, {Title: "RELEASE"}, {Title: "KEY"}, {Title: "VALUE", Elastic: true},
		{Title: "CHART DEFAULT", Elastic: true}, {Title: "NOTE", Elastic: true, Optional: true},
	}}
	matching := 0
	for _, one := range r.Releases {
		matching += min(1, len(one.Keys))
		namespace, name := output.Cell{Text: one.Namespace}, output.Cell{Text: one.Name}
		for _, key := range one.Keys {
			if key.Rendered != nil {
				key.Value = *key.Rendered
			}
			value, original := output.ValueCell(key.Value, output.Bold), output.ValueCell(key.Default, output.Faint)
			switch key.Status {
			case release.Deleted:
				value = output.Cell{}
			case release.Added:
				original = output.Cell{}
			}
			table.Add(statusMark(key.Status), namespace, name, output.Cell{Text: key.Key}, value, original, one.note())
		}
	}
	p.Table(table)
	p.Linef(output.Faint, "Such keys are in %d of %s.", matching, output.Count(len(r.Releases), "release"))
}
