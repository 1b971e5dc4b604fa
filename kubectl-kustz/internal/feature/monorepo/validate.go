package monorepo

import (
	"context"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// Validation is the answer of validate for many apps.
type Validation struct {
	Findings diag.List   `json:"findings"`
	Apps     []Validated `json:"apps"`
	Skipped  []Label     `json:"skipped"`
}

// Validated is the verdict on one app in one environment.
type Validated struct {
	Label
	Valid bool `json:"valid"`
}

// Validate lists all that is wrong with each app, and between them. The error is for an interruption.
func Validate(ctx context.Context, s *Selection, apps Apps) (Validation, error) {
	err := apps.Each(ctx, func(_ int, app *App) error { return app.Check(ctx) })
	report := Validation{Skipped: s.Skipped}
	report.Findings = slices.Concat(s.Findings, apps.Findings(), apps.Conflicts(""), s.Link(apps), apps.rivals()).Sorted()
	invalid := map[string]bool{}
	for _, finding := range report.Findings {
		for _, id := range finding.Apps {
			invalid[id] = invalid[id] || finding.Severity == diag.Error
		}
	}
	for _, app := range apps {
		report.Apps = append(report.Apps, Validated{app.Label, !invalid[app.ID]})
	}
	return report, err
}

// Formats lists the ways to print the report.
func (Validation) Formats() []output.Format[Validation] {
	return project.ValidationFormats(Validation.printText, func(v Validation) project.Validation {
		return project.Validation{Findings: v.Findings, Config: diag.InFile(v.Apps[0].Config)}
	})
}

func (v Validation) printText(p *output.Page) {
	var labels []Label
	var invalid []string
	for _, app := range v.Apps {
		labels = append(labels, app.Label)
		if !app.Valid {
			invalid = append(invalid, app.ID)
		}
	}
	if len(v.Findings) == 0 {
		printSkipped(p, v.Skipped)
		p.Linef(output.Green, "%s: no problems.", describe(labels))
		return
	}
	p.Findings(v.Findings)
	p.Blank()
	printSkipped(p, v.Skipped)
	if invalid != nil {
		p.Linef(output.Red, "With errors: %s", strings.Join(invalid, ", "))
	}
	p.Linef(output.Bold, "%s: %s.", describe(labels), output.Tally(v.Findings))
}
