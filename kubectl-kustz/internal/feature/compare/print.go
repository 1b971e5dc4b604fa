package compare

import (
	"cmp"
	"fmt"
	"strings"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Formats lists the ways to print the report.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{{Name: "text", Print: Report.printText}, {Name: "json", Print: Report.printJSON}}
}

// PrintObjects prints the text without its summary.
func (r Report) PrintObjects(p *output.Page) {
	objectdiff.Print(p, r.Objects, r.Brief)
	if r.Layers != nil && len(r.Objects) > 0 {
		p.Linef(output.Faint, "Layers, weakest first: %s", strings.Join(r.Layers, ", "))
	}
}

func (r Report) printText(p *output.Page) {
	r.PrintObjects(p)
	switch {
	case len(r.Objects) == 0:
		p.Linef(output.Green, "No differences.")
	case r.From != "":
		p.Linef(output.Bold, "%s: %s.", r.Direction(), r.Tally())
	default:
		p.Linef(output.Bold, "%s.", r.Tally())
	}
}

// Direction names the two environments that are compared.
func (r Report) Direction() string { return "From " + r.From + " to " + cmp.Or(r.To, "the base") }

// Tally counts the objects by their change.
func (r Report) Tally() string {
	format := "%d to create, %d to change, %d to prune"
	if r.From != "" {
		format = "%d added, %d changed, %d removed"
	}
	count := func(change values.ChangeKind) int { return objectdiff.Count(r.Objects, change) }
	return fmt.Sprintf(format, count(values.Added), count(values.Changed), count(values.Removed))
}

type (
	// JSON is the report as -o json prints it. In kustz a field has one cause, so it has an origin in place of a list.
	JSON struct {
		Objects []jsonObject `json:"objects"`
		// Masked lists the hidden fields, as "Kind/name field".
		Masked []string `json:"masked"`
		Layers []string `json:"layers,omitempty"`
	}
	jsonObject struct {
		Object    string            `json:"object"`
		Namespace string            `json:"namespace"`
		Change    values.ChangeKind `json:"change"`
		Replaces  string            `json:"replaces,omitempty"`
		Origin    diag.Origin       `json:"origin"`
		Fields    []jsonField       `json:"fields"`
	}
	jsonField struct {
		manifest.FieldChange
		Origin diag.Origin `json:"origin"`
	}
)

func (r Report) printJSON(p *output.Page) { output.PrintJSON(r.JSON(), p) }

// JSON converts a report that has been redacted.
func (r Report) JSON() JSON {
	report := JSON{Objects: []jsonObject{}, Masked: []string{}, Layers: r.Layers}
	for _, object := range r.Objects {
		fields := []jsonField{}
		for _, field := range object.Fields {
			change := manifest.FieldChange{Field: field.Field, Change: field.Change, From: field.From, To: field.To}
			fields = append(fields, jsonField{change, manifest.FirstOrigin(field.Causes)})
			if secret.Hidden(field.From) || secret.Hidden(field.To) {
				report.Masked = append(report.Masked, object.Object+" "+field.Field)
			}
		}
		report.Objects = append(report.Objects, jsonObject{
			Object: object.Object, Namespace: object.Namespace, Change: object.Change, Replaces: object.Replaces,
			Origin: manifest.FirstOrigin(object.Causes), Fields: fields,
		})
	}
	return report
}

// Next applies what differs from the cluster, or traces what differs from another environment.
func (r Report) Next(made followup.Call) followup.Step {
	switch {
	case len(r.Objects) == 0:
		return followup.Step{}
	case r.From != "":
		return followup.Step{Purpose: "To see what each value overrides", Call: made.To("trace")}
	}
	apply := made.To("apply").Keeping("take-over")
	if objectdiff.Count(r.Objects, values.Removed) > 0 {
		apply = apply.With("prune", "true")
	}
	return followup.Step{Purpose: "To make these changes", Call: apply}
}
