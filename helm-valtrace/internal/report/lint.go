package report

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// Lint is the findings of one target or of a repository.
type Lint struct {
	Helm Helm `json:"helm"`
	// Findings include the Failures.
	Findings diag.List `json:"findings"`
	Notes    []string  `json:"notes,omitempty"`

	// Failures stopped Helm, or the reading of the input.
	Failures diag.List `json:"-"`
	// Whole says that every layer was read and traced, so that a key which was not reported is known.
	Whole bool        `json:"-"`
	Rules []diag.Rule `json:"-" secret:"none"`
	// Files are where SARIF shows a finding that has no file of its own.
	Files []diag.Origin `json:"-"`
}

// Formats lists the values of --output.
func (Lint) Formats() []output.Format[Lint] {
	return []output.Format[Lint]{
		{Name: "text", Print: Lint.text},
		output.JSONFormat[Lint](),
		{Name: "sarif", Print: func(r Lint, p *output.Page) { p.SARIF("helm-valtrace", r.Rules, r.Findings, r.Files...) }},
		{Name: "github", Print: Lint.github},
	}
}

func (r Lint) text(p *output.Page) {
	var closing []string
	if findings := r.WithoutFailures(); findings.Count(diag.Info) < len(findings) {
		closing = []string{"The manual explains each rule, at docs/rules.md#RULE."}
	}
	p.Lint(r.Findings, closing...)
	printNotes(p, "", r.Notes)
}

func (r Lint) github(p *output.Page) {
	p.GitHub(r.Findings)
	printNotes(p, "", r.Notes)
}

// WithoutFailures returns the findings of the rules.
func (r Lint) WithoutFailures() diag.List {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f *diag.Finding) bool {
		return slices.ContainsFunc(r.Failures, func(failure *diag.Finding) bool {
			return failure.Origin == f.Origin && failure.Rule == f.Rule && failure.Message == f.Message
		})
	})
}

// Unchecked sums the failures of a repository up, which the report has already shown one by one.
func (r Lint) Unchecked() error {
	var apps []string
	for _, failure := range r.Failures {
		apps = append(apps, failure.Apps...)
	}
	what := "a part of the repository"
	if slices.Sort(apps); len(apps) > 0 {
		what = output.Count(len(slices.Compact(apps)), "app")
	}
	return diag.Errorf(diag.Origin{}, "%s could not be checked in full", what).Fix("see the errors in the report")
}
