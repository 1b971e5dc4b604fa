package apps

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Report is the apps of a repository.
type Report struct {
	Apps []App `json:"apps"`
	// Findings belong to no app, such as a file that cannot be read.
	Findings diag.List `json:"findings"`
	Notes    []string  `json:"notes"`
}

// App is one app.
type App struct {
	ID        string        `json:"id"`
	Tool      string        `json:"tool"`
	Name      string        `json:"name"`
	Namespace string        `json:"namespace"`
	Source    target.Source `json:"source"`
	// Path is where an app without a chart starts.
	Path string `json:"path,omitempty"`
	// Chart is a path in the repository, a URL, or a name in Repository.
	Chart      string      `json:"chart"`
	Repository string      `json:"repository,omitempty"`
	Version    string      `json:"version,omitempty"`
	Origin     diag.Origin `json:"origin"`
	Layers     []Layer     `json:"layers"`
	Notes      []string    `json:"notes"`
	Error      string      `json:"error,omitempty"`

	Failures diag.List `json:"-"`
}

// Layer is one source of an app's values. Its origin is where the values are, as far as that is known.
type Layer struct {
	Name string `json:"name"`
	diag.Origin
	// Unreadable says why its content cannot be known.
	Unreadable string `json:"unreadable,omitempty"`
}

// Failures returns the findings, and why each app that cannot be computed cannot.
func (r Report) Failures() diag.List {
	failures := slices.Clone(r.Findings)
	for _, app := range r.Apps {
		failures = append(failures, app.Failures...)
	}
	return failures
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("table", Report.table)
}

func (r Report) table(p *output.Page) {
	table := output.Table{Columns: []output.Column{
		{Title: "APP"}, {Title: "TOOL"}, {Title: "MADE FROM"}, {Title: "DECLARED AT"},
		{Title: "LAYERS", Elastic: true},
	}}
	for _, app := range r.Apps {
		chart := output.Cell{Text: strings.TrimSpace(app.Chart + " " + app.Version)}
		switch app.Source {
		case target.FromChart:
		case target.FromOther:
			chart.Text = app.Path
		default:
			chart.Text = strings.TrimSpace(app.Path + " (" + string(app.Source) + ")")
		}
		table.Add(output.Cell{Text: app.ID, Style: output.Bold}, output.Cell{Text: app.Tool}, chart,
			output.Cell{Text: app.Origin.String(), Style: output.Cyan}, app.layersCell())
	}
	if len(r.Apps) > 0 {
		p.Table(table)
		p.Blank()
	}
	p.Notes("", r.Notes)
	p.Linef(output.Faint, "%s.", output.Count(len(r.Apps), "app"))
}

func (a App) layersCell() output.Cell {
	if a.Error != "" {
		return output.Cell{Text: "(cannot be computed)", Style: output.Red}
	}
	names := lists.Map(a.Layers, func(layer Layer) string { return layer.Name })
	return output.Cell{Text: strings.Join(names, ", ")}
}

// Next traces the first app that could be read.
func (r Report) Next(made followup.Call) followup.Step {
	i := slices.IndexFunc(r.Apps, func(app App) bool { return app.Error == "" })
	if i < 0 {
		return followup.Step{}
	}
	call := made.To("trace").Without("app").With("app", r.Apps[i].ID)
	if call.Values("from") == nil && call.Values("root") == nil {
		call = call.With("from", ".")
	}
	return followup.Step{Purpose: "To see who set an app's values", Call: call}
}
