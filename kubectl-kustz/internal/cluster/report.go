package cluster

import (
	"slices"
	"strings"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Report is what an apply did, or would do.
type Report struct {
	Namespace string    `json:"namespace" secret:"none"`
	DryRun    bool      `json:"dryRun"`
	Objects   []Outcome `json:"objects"`
	// Revision is the one in the app's history that stands for the apply.
	Revision int `json:"revision,omitempty"`
}

// Formats lists the ways to print the report.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("table", Report.printTable)
}

// Cell is the action in its colour.
func (a Action) Cell() output.Cell {
	styles := map[Action]output.Style{
		Created: output.Green, Changed: output.Yellow, Replaced: output.Yellow, Unchanged: output.Faint,
		Pruned: output.Red, Deleted: output.Red, Failed: output.Red, Unknown: output.Red,
	}
	return output.Cell{Text: string(a), Style: styles[a]}
}

func (r Report) printTable(p *output.Page) {
	PrintOutcomes(p, r.Objects)
	if r.DryRun {
		p.Blank()
		p.Linef(output.Bold, "This was a dry run; nothing was changed.")
	}
}

// PrintOutcomes prints them as a table.
func PrintOutcomes(p *output.Page, outcomes []Outcome) {
	table := output.Table{Columns: []output.Column{
		{Title: "OBJECT"}, {Title: "ACTION"}, {Title: "NOTE", Elastic: true, Optional: true},
	}}
	for _, outcome := range outcomes {
		table.Add(output.Cell{Text: outcome.Object}, outcome.Action.Cell(), output.Cell{Text: outcome.Reason})
	}
	p.Table(table)
}

// StoppedMidway says how far an apply got before it failed.
func (r Report) StoppedMidway() string {
	applied := r.line("applied", Created, Changed, Replaced, Pruned)
	for _, outcome := range r.Objects {
		if outcome.Reason == errUnfinished.Error() {
			return "the apply stopped at " + outcome.Object + "; the same command goes on from there" +
				applied + r.line("not applied", Skipped)
		}
	}
	return "the apply stopped midway; the same command will finish it" + applied +
		r.line("not known", Unknown) +
		r.line("not applied", Failed, Skipped)
}

// line names the objects with one of the actions.
func (r Report) line(title string, actions ...Action) string {
	chosen := lists.Filter(r.Objects, func(o Outcome) bool { return slices.Contains(actions, o.Action) })
	return TitledLine(title, lists.Map(chosen, func(o Outcome) string { return o.Object }))
}

// TitledLine is one more line of a message, or "" without any name.
func TitledLine(title string, names []string) string {
	if names == nil {
		return ""
	}
	return "\n" + title + ": " + strings.Join(names, ", ")
}

// Next applies after a dry run, and shows the rollout after an apply. An apply that waits or stops says more itself.
func (r Report) Next(made followup.Call) followup.Step {
	stopped := slices.ContainsFunc(r.Objects, func(o Outcome) bool {
		return o.Action == Failed || o.Action == Unknown || o.Action == Skipped
	})
	switch {
	case r.DryRun:
		apply := made.Keeping("prune", "discard", "force-conflicts", "take-over", "take-ownership", "wait", "timeout",
			"rollback-on-failure")
		return followup.Step{Purpose: "To make these changes", Call: apply}
	case stopped || made.Values("wait") != nil || made.Values("rollback-on-failure") != nil:
		return followup.Step{}
	}
	return followup.Step{Purpose: "To follow the rollout", Call: made.To("status")}
}
