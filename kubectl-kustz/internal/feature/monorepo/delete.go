package monorepo

import (
	"context"
	"slices"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Deletions is what deleting the apps of a run would do.
type Deletions struct {
	// apps are those that are deployed, each before those that it needs.
	apps      Apps
	deletions []*cluster.Deletion
	previews  []cluster.DeleteReport
	client    *cluster.Client
	options   cluster.Options
}

// PlanDeletions takes Ordered apps, and changes nothing.
func PlanDeletions(
	ctx context.Context, client *cluster.Client, apps Apps, options cluster.Options,
) (*Deletions, error) {
	found := make([]*cluster.Installation, len(apps))
	err := apps.ask(ctx, func(i int, app *App) error {
		installation, err := app.find(ctx, client)
		if cluster.NotInstalled(err) { // as after a run that was interrupted
			return nil
		}
		found[i] = &installation
		return err
	})
	if err = append(apps.Findings(), diag.From(err)...).Err(); err != nil {
		return nil, err
	}
	d := &Deletions{client: client, options: options}
	var installations []cluster.Installation
	for i, app := range slices.Backward(apps) {
		if found[i] != nil {
			d.apps, installations = append(d.apps, app), append(installations, *found[i])
		}
	}
	if d.deletions, err = client.PlanDeletions(ctx, installations, options); err != nil {
		return nil, err
	}
	d.previews = lists.Map(d.deletions, (*cluster.Deletion).Preview)
	return d, d.checkNeeded().Err()
}

// checkNeeded refuses to take an app away from under a workload that stays.
func (d *Deletions) checkNeeded() (findings diag.List) {
	for i, app := range d.apps {
		for _, n := range app.needs {
			if kept := d.deletions[i].KeptWorkload(); kept != "" && slices.Contains(d.apps, n.app) {
				findings = append(findings, app.own(n.entry.Errorf(ruleNeeds, "%s, and it needs %s", kept, n.app.ID).
					Fix("delete the apps one by one, to decide for each"))...)
			}
		}
	}
	return findings
}

// Preview is what Run will do.
func (d *Deletions) Preview() DeleteReport { return d.report(d.previews, true) }

// Run deletes one app after the other. It lets each end before it goes on to one that it may need.
// The report has the apps as far as it got.
func (d *Deletions) Run(ctx context.Context) (DeleteReport, error) {
	var reports []cluster.DeleteReport
	for i, app := range d.apps {
		if app.needs != nil {
			d.deletions[i].RequireEnd()
		}
		report, err := d.deletions[i].Run(ctx)
		reports = append(reports, report)
		if err != nil {
			return d.report(reports, false), app.own(err)
		}
	}
	for i, app := range d.apps {
		var err error
		if reports[i], err = d.client.Sweep(ctx, d.previews[i], reports[i], d.options); err != nil {
			return d.report(reports, false), app.own(err)
		}
	}
	return d.report(reports, false), nil
}

func (d *Deletions) report(reports []cluster.DeleteReport, dryRun bool) DeleteReport {
	all := DeleteReport{DryRun: dryRun, Apps: []Deleted{}}
	for i, report := range reports {
		all.Apps = append(all.Apps, Deleted{d.apps[i].Label, report.Namespace, report.Without(reports).Objects})
	}
	return all
}

// DeleteReport is the answer of delete for many apps.
type DeleteReport struct {
	DryRun  bool      `json:"dryRun"`
	Apps    []Deleted `json:"apps"`
	Skipped []Label   `json:"skipped"`
}

// Deleted is what happened to one app.
type Deleted struct {
	Label
	Namespace string            `json:"namespace" secret:"none"`
	Objects   []cluster.Outcome `json:"objects"`
}

// Formats lists the ways to print the report.
func (DeleteReport) Formats() []output.Format[DeleteReport] {
	return output.OrJSON("table", DeleteReport.printTable)
}

// Summary counts the apps, as in "3 apps in prod".
func (r DeleteReport) Summary() string { return describe(r.Apps) }

func (r DeleteReport) joined() cluster.DeleteReport {
	objects := lists.FlatMap(r.Apps, func(app Deleted) []cluster.Outcome { return app.Objects })
	return cluster.DeleteReport{DryRun: r.DryRun, Objects: objects}
}

func (r DeleteReport) printTable(p *output.Page) {
	table := outcomeTable()
	for _, app := range r.Apps {
		for _, outcome := range app.Objects {
			addOutcome(&table, app.Label, outcome)
		}
	}
	if len(table.Rows) > 0 {
		p.Table(table)
		p.Blank()
	}
	p.Notes("", SkippedLines(r.Skipped))
	all := r.joined()
	switch deleted, kept := output.Count(all.Count(cluster.Deleted), "object"), all.Count(cluster.Kept); {
	case len(r.Apps) == 0:
		p.Linef(output.Bold, "None of the apps is deployed.")
	case r.DryRun:
		p.Linef(output.Bold, "%s: %s to delete, %d to keep. Nothing has been changed.", r.Summary(), deleted, kept)
	default:
		p.Linef(output.Bold, "%s: %s deleted, %d kept.", r.Summary(), deleted, kept)
	}
}

// Next is as for one app.
func (r DeleteReport) Next(made followup.Call) followup.Step { return r.joined().Next(made) }
