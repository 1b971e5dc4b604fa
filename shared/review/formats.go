package review

import "kustz-valtrace/shared/output"

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{
		{Name: "text", Print: Report.Text},
		output.JSONFormat[Report](),
		{Name: "markdown", Print: Report.Markdown},
		{Name: "github", Print: Report.GitHub},
		{Name: "html", Print: Report.HTML},
	}
}
