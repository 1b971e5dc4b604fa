package project

import (
	"cmp"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Validation is the report of validate.
type Validation struct {
	Findings diag.List `json:"findings"`
	// Config is where SARIF shows a finding that has no file of its own.
	Config diag.Origin `json:"-"`
	// IsOverlay says that there is no app to apply.
	IsOverlay bool `json:"-"`
}

// Formats lists the ways to print the report.
func (Validation) Formats() []output.Format[Validation] {
	return ValidationFormats(Validation.printText, func(v Validation) Validation { return v })
}

// ValidationFormats lists the formats of a report of validate, of one app or of many. forCI picks what CI shows.
func ValidationFormats[R any](printText func(R, *output.Page), forCI func(R) Validation) []output.Format[R] {
	return []output.Format[R]{
		{Name: "text", Print: printText},
		output.JSONFormat[R](),
		{Name: "github", Print: func(report R, p *output.Page) { p.GitHub(forCI(report).Findings) }},
		{Name: "sarif", Print: func(report R, p *output.Page) {
			v := forCI(report)
			p.SARIF("kubectl-kustz", Rules(v.Findings), v.Findings, v.Config)
		}},
	}
}

// Next compares an app that has no errors with the cluster.
func (v Validation) Next(made followup.Call) followup.Step {
	if v.IsOverlay || v.Findings.Err() != nil {
		return followup.Step{}
	}
	return followup.Step{Purpose: "To see what apply would change", Call: made.To("diff")}
}

func (v Validation) printText(p *output.Page) {
	if len(v.Findings) == 0 {
		p.Linef(output.Green, "No problems.")
		return
	}
	p.Findings(v.Findings)
	p.Blank()
	p.Linef(output.Bold, "%s.", output.Tally(v.Findings))
}

// Rules describes, for SARIF, the checks of the built objects and any other rule that one of the findings has.
func Rules(findings diag.List) []diag.Rule {
	finds := map[string]string{
		"unknown-field":      "A field that kustz.yml or Kubernetes does not have",
		"wrong-type":         "A value of another type than Kubernetes wants",
		"unknown-kind":       "A kind that its API version does not have",
		"no-image":           "A container without an image",
		"no-volume":          "A mount of a volume that the pod does not have",
		"selector":           "A workload whose selector does not match its pods",
		"idle-patch":         "A patch whose target matches no object",
		"list-replaced":      "A patch that discards a part of a list",
		"values-replaced":    "A patch that discards Helm values in a text",
		"quoted-argument":    "Quotes that reach a program as part of an argument",
		"needs":              "An app that needs an unknown app, or itself",
		"probe-port":         "A probe that calls the Service's port, and not the pod's",
		"blocked-drain":      "A disruption budget that lets no pod be evicted",
		"unhashed-reference": "A reference that does not follow its generator's hash",
		"duplicate-app":      "Two apps with one name, namespace and environment",
		"duplicate-object":   "Two apps with different versions of one object",
		"duplicate-route":    "Two apps that serve one host and path",
		"shared-namespace":   "Two environments with one name and namespace",
		"trailing-newline":   "A variable whose value ends in a line break",
	}
	for _, finding := range findings {
		finds[finding.Rule] = cmp.Or(finds[finding.Rule], "A problem in the app's files: "+finding.Rule)
	}
	return lists.Map(lists.Keys(finds), func(name string) diag.Rule { return diag.Rule{Name: name, Finds: finds[name]} })
}
