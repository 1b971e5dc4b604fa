package review

import (
	"slices"
	"strings"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// Report is what a change does to the releases that it touches.
type Report struct{ report.Report }

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	var formats []output.Format[Report]
	for _, format := range (report.Report{}).Formats() {
		formats = append(formats, output.Format[Report]{
			Name: format.Name, Print: func(r Report, p *output.Page) { format.Print(r.Report, p) },
		})
	}
	return formats
}

// MayChangeObjects counts an app whose objects are not known as one that changes.
func (r Report) MayChangeObjects() bool {
	return r.HasUnchecked() ||
		slices.ContainsFunc(r.Apps, func(app report.App) bool { return len(app.Objects) > 0 || app.Failed })
}

// HasBrokenApp reports whether today's side of an app does not render.
func (r Report) HasBrokenApp() bool {
	return slices.ContainsFunc(r.Apps, func(app report.App) bool { return app.Failed && !app.BaseFailed })
}

// Next explains the first edit that has no effect, or else the first that has one.
func (r Report) Next(made followup.Call) followup.Step {
	for _, app := range r.Apps {
		key := firstKey(app)
		switch {
		case key == "" || app.Change != values.Changed || app.Failed:
		case len(made.Args) == 0:
			return followup.Explain(key, made.Without("app").With("app", app.ID))
		default:
			return followup.Explain(key, inEnvironment(made, app.ID))
		}
	}
	return followup.Step{}
}

func firstKey(app report.App) string {
	if len(app.Ineffective) > 0 {
		return app.Ineffective[0].Key
	}
	for _, object := range app.Objects {
		for _, field := range object.Fields {
			if len(field.Causes) > 0 && field.Causes[0].Kind == manifest.ByValue {
				return field.Causes[0].Key
			}
		}
	}
	return ""
}

// inEnvironment adds the files of one --env to the call.
func inEnvironment(made followup.Call, name string) followup.Call {
	for _, environment := range made.Values("env") {
		if files, ok := strings.CutPrefix(environment, name+"="); ok && files != "" {
			made = made.With("values", files)
		}
	}
	return made
}
