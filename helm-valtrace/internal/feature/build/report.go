package build

import (
	"reflect"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workers"
)

// Report is the objects of some apps.
type Report struct {
	Apps []App `json:"apps"`
	// Findings has an error for each thing that could not be built.
	Findings diag.List `json:"findings"`
	Notes    []string  `json:"notes"`
}

// App is the objects of one app.
type App struct {
	ID string `json:"id" secret:"none"`
	// Objects is filled when the App is redacted.
	Objects []map[string]any `json:"objects" secret:"none"`
	// Failed says that objects are missing, or are not what the controller would apply.
	Failed bool `json:"failed,omitempty"`

	Findings diag.List `json:"-"`
	Notes    []string  `json:"-"`

	plain []manifest.Object
}

// Prepare masks the objects. Only their own job does that, since it knows their secrets.
func (a *App) Prepare(r *secret.Redactor) {
	for _, object := range a.plain {
		a.Objects = append(a.Objects, r.Tree(object))
	}
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{{Name: "yaml", Print: Report.yaml}, output.JSONFormat[Report]()}
}

func (r Report) yaml(p *output.Page) {
	var texts workers.Memo[uintptr, string] // the releases of a chart share its CRDs, which are most of the output
	for _, app := range r.Apps {
		for _, object := range app.Objects {
			p.Linef(output.Plain, "---")
			p.Linef(output.Faint, "# App: %s", app.ID)
			p.Markup(texts.Get(reflect.ValueOf(object).Pointer(), func() string { return output.YAML(object) }))
		}
	}
}
