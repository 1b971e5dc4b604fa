// Package release has the reports of history and rollback.
package release

import (
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/shared/output"
)

// History is what was applied to an installation, oldest first.
type History struct {
	cluster.Installation
	Revisions []Revision `json:"revisions"`
	// LastGood is the revision that rollback restores unless it is told another.
	LastGood int `json:"lastGood,omitempty"`
}

// Revision is one apply or rollback.
type Revision struct {
	Revision   int      `json:"revision"`
	Time       string   `json:"time" secret:"none"`
	User       string   `json:"user"`
	Commit     string   `json:"commit,omitempty" secret:"none"`
	Status     string   `json:"status" secret:"none"`
	Images     []string `json:"images"`
	RollbackTo int      `json:"rollbackTo,omitempty"`
	// Restorable says that its objects were stored.
	Restorable bool `json:"restorable"`
}

// HistoryOf reads what the installation's inventory says.
func HistoryOf(app cluster.Installation) (History, error) {
	index, err := app.History()
	report := History{Installation: app, Revisions: []Revision{}, LastGood: index.LastGood()}
	for _, r := range index.Revisions {
		report.Revisions = append(report.Revisions, Revision{
			Revision: r.Number, Time: r.Time, User: r.User, Commit: r.Commit, Status: string(r.Status),
			Images: append([]string{}, r.Images...), RollbackTo: r.RollbackTo, Restorable: r.Stored,
		})
	}
	return report, err
}

// Formats lists the ways to print the report.
func (History) Formats() []output.Format[History] {
	return output.OrJSON("table", History.printTable)
}

func (h History) printTable(p *output.Page) {
	if len(h.Revisions) == 0 {
		p.Linef(output.Plain, "%s in %s has no history yet. Its next apply starts one.", h.Installation, h.Namespace)
		return
	}
	table := output.Table{Columns: []output.Column{
		{Title: "REVISION"}, {Title: "STATUS"}, {Title: "IMAGES", Elastic: true}, {Title: "APPLIED"},
		{Title: "BY", Elastic: true}, {Title: "COMMIT", Optional: true}, {Title: "NOTE", Elastic: true, Optional: true},
	}}
	styles := map[history.Status]output.Style{
		history.Ready: output.Green, history.Applying: output.Yellow, history.Failed: output.Red, history.Stopped: output.Red,
	}
	for _, r := range h.Revisions {
		table.Add(output.Cell{Text: strconv.Itoa(r.Revision)},
			output.Cell{Text: r.Status, Style: styles[history.Status(r.Status)]},
			output.Cell{Text: strings.Join(r.Images, ", ")}, output.Cell{Text: cluster.Age(r.Time)}, output.Cell{Text: r.User},
			output.Cell{Text: r.Commit[:min(len(r.Commit), 8)]}, output.Cell{Text: h.noteOn(r)})
	}
	p.Table(table)
}

func (h History) noteOn(r Revision) string {
	var notes []string
	if r.RollbackTo != 0 {
		notes = append(notes, "rollback to "+strconv.Itoa(r.RollbackTo))
	}
	if r.Revision == h.LastGood {
		notes = append(notes, "rollback goes here")
	}
	if !r.Restorable && history.Status(r.Status) != history.Applying {
		notes = append(notes, "its objects were not stored")
	}
	return strings.Join(notes, "; ")
}

// Next shows the way back from a revision that has gone wrong.
func (h History) Next(made followup.Call) followup.Step {
	bad := []history.Status{history.Failed, history.Stopped}
	if h.LastGood == 0 || !slices.Contains(bad, history.Status(h.Revisions[len(h.Revisions)-1].Status)) {
		return followup.Step{}
	}
	return followup.Step{Purpose: "To go back", Call: made.To("rollback", made.Args...)}
}
