package monorepo

import (
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

// Describe reads only what names the selected apps and orders them, and so needs none of their other files.
func (s *Selection) Describe(
	ctx context.Context, files *workspace.Workspace, secrets *secret.Collector,
) (Apps, diag.List) {
	apps := appsOf(s.Targets)
	err := apps.Each(ctx, func(_ int, app *App) error {
		config, err := spec.Load(app.Layers, files, secrets)
		if err != nil {
			return err
		}
		if app.Spec = &config.Spec; app.name() == "" {
			config.Findings.Add(app.Spec.Name.Errorf("required", "name is missing").Fix("add the app's name"))
		}
		secrets.Publish(app.name(), app.Spec.Namespace.Value)
		return config.Findings.Err()
	})
	findings := slices.Concat(s.Findings, apps.Findings(), s.Link(apps), diag.From(err))
	return apps.Ordered(), findings
}

// find returns the app's installation. Its error may be cluster.NotInstalled.
func (a *App) find(ctx context.Context, client *cluster.Client) (wanted cluster.Installation, err error) {
	wanted = cluster.Installation{Name: a.name(), Env: a.Env}
	if wanted.Namespace, err = client.NamespaceOf(a.Spec); err != nil {
		return wanted, err
	}
	return client.Find(ctx, wanted, false)
}

// StatusReport is the answer of status for many apps.
type StatusReport struct {
	Ready   bool        `json:"ready"`
	Apps    []AppStatus `json:"apps"`
	Skipped []Label     `json:"skipped"`
}

// AppStatus is the state of one app.
type AppStatus struct {
	Label
	cluster.Status
}

// Status asks for the state of each app. One that is not deployed is not ready.
func Status(ctx context.Context, client *cluster.Client, apps Apps, secrets *secret.Collector) (StatusReport, error) {
	report := StatusReport{Apps: make([]AppStatus, len(apps))}
	err := apps.ask(ctx, func(i int, app *App) error {
		found, err := app.find(ctx, client)
		report.Apps[i] = AppStatus{app.Label, cluster.Absent(found)}
		if cluster.NotInstalled(err) {
			return nil
		} else if err == nil {
			report.Apps[i].Status, err = client.Status(ctx, found, secrets)
		}
		return err
	})
	if err != nil {
		return report, err
	}
	report.Ready = !slices.ContainsFunc(report.Apps, func(app AppStatus) bool { return !app.Ready })
	return report, apps.Findings().Err()
}

// Formats lists the ways to print the report.
func (StatusReport) Formats() []output.Format[StatusReport] {
	return output.OrJSON("text", StatusReport.printText)
}

// printText lists the apps as list does, and then tells the whole status of those that are deployed and not ready.
func (r StatusReport) printText(p *output.Page) {
	list := cluster.List{Apps: lists.Map(r.Apps, func(app AppStatus) cluster.Summary { return app.Summary })}
	list.Formats()[0].Print(list, p)
	p.Blank()
	for _, app := range r.Apps {
		if app.Deployed && !app.Ready {
			p.Linef(output.Bold, "%s", app.ID)
			p.Indent(func() { app.Status.Formats()[0].Print(app.Status, p) })
			p.Blank()
		}
	}
	p.Notes("", SkippedLines(r.Skipped))
	ready := lists.Count(r.Apps, func(app AppStatus) bool { return app.Ready })
	p.Linef(output.Bold, "%d of %s ready.", ready, describe(r.Apps))
}
