package monorepo

import (
	"context"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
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
	invalid := lists.FlatMap(report.Findings.Errors(), func(f *diag.Finding) []string { return f.Apps })
	for _, app := range apps {
		report.Apps = append(report.Apps, Validated{app.Label, !slices.Contains(invalid, app.ID)})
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
	if len(v.Findings) == 0 {
		p.Notes("", SkippedLines(v.Skipped))
		p.Linef(output.Green, "%s: no problems.", describe(v.Apps))
		return
	}
	p.Findings(v.Findings)
	p.Blank()
	p.Notes("", SkippedLines(v.Skipped))
	if invalid := idsOf(lists.Filter(v.Apps, func(app Validated) bool { return !app.Valid })); invalid != nil {
		p.Linef(output.Red, "With errors: %s", strings.Join(invalid, ", "))
	}
	p.Linef(output.Bold, "%s: %s.", describe(v.Apps), output.Tally(v.Findings))
}
