// Package report holds what each command answers, as plain data, and the formats in which it is printed.
// The JSON names are a contract: see docs/json.md.
package report

import (
	"fmt"

	"kustz-valtrace/shared/output"
)

// Helm names the Helm that computed a report.
type Helm struct {
	Major   int    `json:"major"`
	Version string `json:"version"`
}

// Release names a revision.
type Release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Revision  int    `json:"revision"`
	Status    string `json:"status"`
	Chart     string `json:"chart"`
}

func (r Release) String() string {
	status := ""
	if r.Status != "deployed" {
		status = " (" + r.Status + ")"
	}
	return fmt.Sprintf("revision %d%s, chart %s", r.Revision, status, r.Chart)
}

// printNotes says what could not be known. In YAML, prefix makes each note a comment.
func printNotes(p *output.Page, prefix string, notes []string) {
	for _, note := range notes {
		p.Linef(output.Yellow, "%s%s", prefix, note)
	}
}

func valueCell(value any, style output.Style) output.Cell {
	return output.Cell{Text: output.Value(value), Style: style}
}
