package monorepo

import (
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// DiffReport is the answer of diff for many apps.
type DiffReport struct {
	Apps    []Compared
	Skipped []Label
	// Brief leaves the fields out of the text.
	Brief bool
}

// Compared is how one app differs.
type Compared struct {
	Label
	// Failed says that the app could not be compared. An error says why.
	Failed bool
	Diff   compare.Report
}

// Diff compares each app with the cluster. Whatever would stop an app's apply joins its findings as a warning.
func (p *Plans) Diff() []Compared {
	compared := make([]Compared, len(p.apps))
	for i, app := range p.apps {
		compared[i] = Compared{Label: app.Label, Failed: true}
		if plan := p.plans[i]; plan != nil {
			pairs := append(plan.Pairs(), manifest.PairObjects(nil, p.deferred[i])...)
			compared[i] = Compared{Label: app.Label, Diff: compare.OfApp(app.Project, pairs)}
			app.Findings = slices.Concat(app.Findings, plan.Notices())
		}
	}
	return compared
}

// DiffEnvironments builds the apps in two environments, and compares each with the one at its place among the others.
func DiffEnvironments(ctx context.Context, others, apps Apps) ([]Compared, error) {
	err := slices.Concat(others, apps).Each(ctx, func(_ int, app *App) error { return app.BuildEncrypted(ctx) })
	compared := make([]Compared, len(apps))
	for i, app := range apps {
		compared[i] = Compared{Label: app.Label, Failed: true}
		if !app.Broken() && !others[i].Broken() {
			diff := compare.OfApp(app.Project, compare.Environments(others[i].Objects, app.Objects))
			diff.From = others[i].Env
			compared[i] = Compared{Label: app.Label, Diff: diff}
		}
	}
	return compared, err
}

// Differs reports whether any app does.
func (r DiffReport) Differs() bool {
	return slices.ContainsFunc(r.Apps, func(app Compared) bool { return len(app.Diff.Objects) > 0 })
}

// Failed returns the IDs of the apps that could not be compared.
func (r DiffReport) Failed() []string {
	return idsOf(lists.Filter(r.Apps, func(app Compared) bool { return app.Failed }))
}

// Formats lists the ways to print the report.
func (DiffReport) Formats() []output.Format[DiffReport] {
	return []output.Format[DiffReport]{
		{Name: "text", Print: DiffReport.printText}, {Name: "json", Print: DiffReport.printJSON},
	}
}

func (r DiffReport) printText(p *output.Page) {
	compared := lists.Filter(r.Apps, func(app Compared) bool { return !app.Failed })
	differing := lists.Filter(compared, func(app Compared) bool { return len(app.Diff.Objects) > 0 })
	var all compare.Report
	for _, app := range differing {
		all.From, all.To = app.Diff.From, app.Env
		all.Objects = append(all.Objects, app.Diff.Objects...)
		p.Linef(output.Bold, "%s", app.ID)
		app.Diff.Brief = r.Brief
		p.Indent(func() { app.Diff.PrintObjects(p) })
	}
	p.Notes("", SkippedLines(r.Skipped))
	switch {
	case len(compared) == 0:
	case len(differing) == 0:
		p.Linef(output.Green, "%s: no differences.", describe(compared))
	case all.From != "":
		p.Linef(output.Bold, "%s, in %d of %s: %s.", all.Direction(), len(differing), output.Count(len(compared), "app"),
			all.Tally())
	default:
		p.Linef(output.Bold, "%d of %s: %s.", len(differing), describe(compared), all.Tally())
	}
}

func (r DiffReport) printJSON(p *output.Page) {
	type jsonApp struct {
		Label
		Failed bool `json:"failed,omitempty"`
		compare.JSON
	}
	report := struct {
		Apps    []jsonApp `json:"apps"`
		Skipped []Label   `json:"skipped"`
	}{Skipped: r.Skipped}
	for _, app := range r.Apps {
		report.Apps = append(report.Apps, jsonApp{app.Label, app.Failed, app.Diff.JSON()})
	}
	output.PrintJSON(report, p)
}
