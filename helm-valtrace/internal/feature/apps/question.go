// Package apps lists the apps of a repository, and what each is made from.
package apps

import (
	"cmp"
	"context"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

// List asks which apps a repository has. It needs no chart.
func List(ctx context.Context, r *session.Session, found repository.Apps) (Report, error) {
	answers, err := session.AskAll(ctx, r, found.Chosen, "Listing the apps", describeApp)
	if err != nil {
		return Report{}, err
	}
	apps := Report{Apps: []App{}, Findings: found.Problems.Sorted()}
	var notes session.AppNotes
	for _, answer := range answers {
		if answer.Err != nil {
			return apps, answer.Err
		}
		app := answer.Report.Report()
		apps.Apps = append(apps.Apps, app)
		notes.Add(app.ID, app.Notes)
	}
	apps.Notes = append(notes.Sentences(), found.Seen...)
	return apps, nil
}

func describeApp(_ context.Context, job *session.Job) (App, error) {
	t := job.Target
	app := App{
		ID: t.ID, Tool: t.Tool, Name: t.Name, Namespace: t.Namespace, Origin: t.Origin, Source: t.Source(), Layers: []Layer{},
		Chart: layer.Redact(t.Chart.Reference), Repository: layer.Redact(t.Chart.RepoURL), Version: t.Chart.Version,
	}
	if !t.IsRelease() {
		app.Path = t.Manifests.Path
	}
	for _, l := range t.Layers {
		app.Layers = append(app.Layers, describeLayer(l))
		if l.Unreadable != "" {
			job.Note(layer.LeftOut(l, l.Unreadable))
		}
	}
	app.Notes = job.Notes()
	if t.Err != nil {
		app.Error, app.Failures = t.Err.Error(), diag.From(t.Err)
	}
	return app, nil
}

func describeLayer(l target.Layer) Layer {
	described := Layer{Name: cmp.Or(l.Name, layer.Redact(l.File)), Origin: l.Origin, Unreadable: l.Unreadable}
	switch {
	case l.File != "":
		described.Origin = diag.InFile(layer.Redact(l.File))
	case l.Assignment != "":
		described.Kind = diag.Set
	}
	return described
}
