package find

import (
	"cmp"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Report is the matches of all apps, in the order of the apps.
type Report struct {
	Matches []Match `json:"matches"`
	// Uncompared counts the masked values that --value was not tried on.
	Uncompared int `json:"uncompared"`
	// Findings say what could not be searched.
	Findings diag.List `json:"findings"`
	Notes    []string  `json:"notes"`

	// Searched counts the apps, and Incomplete those of them that could not be searched in full.
	Searched, Incomplete int `json:"-"`
}

// Match is one image, key or field of one app.
type Match struct {
	App string `json:"app" secret:"none"`
	// Value has been masked as a part of its tree or its object, which alone tell what is secret.
	Value any `json:"value" secret:"none"`
	// Origin is the line to edit. For an image in several parts, it is that of the tag.
	Origin      diag.Origin         `json:"origin"`
	Key         string              `json:"key,omitempty" secret:"key"`
	Object      string              `json:"object,omitempty"`
	Field       string              `json:"field,omitempty"`
	Definitions []values.Definition `json:"definitions,omitempty"`
	Parts       []Part              `json:"parts,omitempty"`
	// Name is Field for people.
	Name string `json:"-"`
}

// Part is another key that goes into an image, such as its repository.
type Part struct {
	Key    string      `json:"key" secret:"key"`
	Origin diag.Origin `json:"origin"`
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("table", Report.table)
}

func (r Report) table(p *output.Page) {
	table := output.Table{Columns: []output.Column{
		{Title: "APP"}, {Title: "OBJECT", Optional: true}, {Title: "KEY"}, {Title: "VALUE", Elastic: true}, {Title: "SET BY"},
	}}
	apps := map[string]bool{}
	for _, m := range r.Matches {
		apps[m.App] = true
		table.Add(output.Cell{Text: m.App}, output.Cell{Text: m.Object},
			output.Cell{Text: cmp.Or(m.Key, manifest.ShortField(m.Name))},
			output.ValueCell(m.Value, output.Bold), output.PlaceCell(m.Origin))
		for _, definition := range m.Definitions {
			place := output.Cell{Text: output.Definition(definition), Style: output.Cyan}
			table.Add(output.Cell{}, output.Cell{}, output.Cell{}, output.Cell{}, place)
		}
	}
	if len(r.Matches) > 0 {
		p.Table(table)
		p.Blank()
	}
	p.Notes("", r.Notes)
	if r.Uncompared > 0 {
		p.Linef(output.Yellow, "--value is not tried on %s; --show-secrets includes them.",
			output.Count(r.Uncompared, "masked value"))
	}
	p.Linef(output.Faint, "Found in %d of %s.", len(apps), output.Count(r.Searched, "app"))
	if r.Incomplete > 0 {
		p.Linef(output.Yellow, "%s could not be searched in full.", output.Count(r.Incomplete, "app"))
	}
}

// Next tells the story of the first key.
func (r Report) Next(made followup.Call) followup.Step {
	if len(r.Matches) == 0 {
		return followup.Step{}
	}
	first := r.Matches[0]
	made = made.Without("app").With("app", first.App)
	if made.Values("from") == nil && made.Values("root") == nil {
		made = made.With("from", ".")
	}
	return followup.Explain(cmp.Or(first.Key, first.Field), made)
}
