package lint

import (
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// Report is the findings of one target or of a repository.
type Report struct {
	Helm engine.Info `json:"helm"`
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
	// Claims are the objects that an app deploys, and Matched the patches that meet one of them.
	Claims  []Claim       `json:"-"`
	Matched []diag.Origin `json:"-"`
	// All lists the redundant lines that the text and the annotations would count.
	All bool `json:"-"`
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{
		{Name: "text", Print: Report.text},
		output.JSONFormat[Report](),
		{Name: "sarif", Print: func(r Report, p *output.Page) { p.SARIF("helm-valtrace", r.Rules, r.Findings, r.Files...) }},
		{Name: "github", Print: Report.github},
	}
}

func (r Report) text(p *output.Page) {
	listed, closing := r.listed()
	if findings := r.WithoutFailures(); findings.Count(diag.Info) < len(findings) {
		closing = append(closing, "helm valtrace help RULE explains a rule.")
	}
	p.Lint(listed)
	for _, sentence := range closing {
		p.Linef(output.Faint, "%s", sentence)
	}
	all := r.Findings.Sorted()
	p.Linef(output.Bold, "%s, %d informational.", output.Tally(all), all.Count(diag.Info))
	p.Notes("", r.Notes)
}

func (r Report) github(p *output.Page) {
	listed, counted := r.listed()
	p.GitHub(listed)
	p.Notes("", slices.Concat(counted, r.Notes))
}

// listed returns the findings to print, and a sentence that counts the others, if there are any.
func (r Report) listed() (listed diag.List, counted []string) {
	all := r.Findings.Sorted()
	listed = slices.DeleteFunc(slices.Clone(all), func(f *diag.Finding) bool {
		return f.Rule == "redundant" && f.Severity == diag.Info && !r.All
	})
	switch n := len(all) - len(listed); n {
	case 0:
		return listed, nil
	case 1:
		return listed, []string{"1 line is redundant. --all lists it."}
	default:
		return listed, []string{fmt.Sprintf("%d lines are redundant. --all lists them.", n)}
	}
}

// WithoutFailures returns the findings of the rules.
func (r Report) WithoutFailures() diag.List {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f *diag.Finding) bool {
		return slices.ContainsFunc(r.Failures, func(failure *diag.Finding) bool {
			return failure.Origin == f.Origin && failure.Rule == f.Rule && failure.Message == f.Message
		})
	})
}

// Unchecked sums the failures of a repository up, which the report has already shown one by one.
func (r Report) Unchecked() error {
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

// Next explains the key of the first finding, or else shows what the values decide.
func (r Report) Next(made followup.Call) followup.Step {
	isRepository := len(made.Args) == 0
	for _, finding := range r.Findings.Sorted() {
		switch {
		case finding.Key == "" || finding.Severity == diag.Info || finding.Rule == duplicateObjectRule:
		case !isRepository:
			return followup.Explain(finding.Key, made)
		case len(finding.Apps) > 0:
			return followup.Explain(finding.Key, made.Without("app").With("app", finding.Apps[0]))
		}
	}
	switch {
	case len(r.Failures) > 0:
		return followup.Step{}
	case isRepository:
		return followup.Step{Purpose: "To see what your uncommitted edits do", Call: made.To("review").With("base", "HEAD")}
	}
	return followup.Step{Purpose: "To see which field each value decides", Call: made.To("blame", made.Args...)}
}
