package monorepo

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Result is how far the apply of one app got.
type Result string

// The results. In a dry run no app is applied.
const (
	Done       Result = "applied"
	Stopped    Result = "stopped"
	NotApplied Result = "not-applied"
)

// ApplyReport is the answer of apply for many apps.
type ApplyReport struct {
	DryRun  bool      `json:"dryRun"`
	Apps    []Applied `json:"apps"`
	Skipped []Label   `json:"skipped"`
}

// Applied is what happened to one app.
type Applied struct {
	Label
	Result    Result            `json:"result"`
	Namespace string            `json:"namespace" secret:"none"`
	Objects   []cluster.Outcome `json:"objects"`
}

// Formats lists the ways to print the report.
func (ApplyReport) Formats() []output.Format[ApplyReport] {
	return output.OrJSON("table", ApplyReport.printTable)
}

// printTable only counts the unchanged objects, which are most of a large repository.
func (r ApplyReport) printTable(p *output.Page) {
	table := outcomeTable()
	counts := map[cluster.Action]int{}
	for _, app := range r.Apps {
		for _, outcome := range app.Objects {
			counts[outcome.Action]++
			if outcome.Action != cluster.Unchanged || outcome.Reason != "" {
				addOutcome(&table, app.Label, outcome)
			}
		}
	}
	if len(table.Rows) > 0 {
		p.Table(table)
		p.Blank()
	}
	p.Notes("", SkippedLines(r.Skipped))
	p.Linef(output.Bold, "%s: %s.", describe(r.Apps), countActions(counts))
	if r.DryRun {
		p.Linef(output.Bold, "This was a dry run; nothing was changed.")
	}
}

func outcomeTable() output.Table {
	return output.Table{Columns: []output.Column{
		{Title: "APP"}, {Title: "OBJECT"}, {Title: "ACTION"}, {Title: "NOTE", Elastic: true, Optional: true},
	}}
}

func addOutcome(table *output.Table, app Label, outcome cluster.Outcome) {
	table.Add(output.Cell{Text: app.ID}, output.Cell{Text: outcome.Object}, outcome.Action.Cell(),
		output.Cell{Text: outcome.Reason})
}

// countActions is "2 objects created, 7 unchanged". It has each action that occurred, in the order of the alphabet.
func countActions(counts map[cluster.Action]int) string {
	var parts []string
	for i, action := range slices.Sorted(maps.Keys(counts)) {
		number := strconv.Itoa(counts[action])
		if i == 0 {
			number = output.Count(counts[action], "object")
		}
		parts = append(parts, number+" "+string(action))
	}
	return strings.Join(parts, ", ")
}

// StoppedMidway says which apps were applied before the run failed, and which were not.
func (r ApplyReport) StoppedMidway() string {
	return "the apply stopped midway; the same command will finish it" +
		r.line("applied", Done) + r.line("stopped in", Stopped) + r.line("not applied", NotApplied)
}

func (r ApplyReport) line(title string, result Result) string {
	chosen := lists.Filter(r.Apps, func(app Applied) bool { return app.Result == result })
	return cluster.TitledLine(title, idsOf(chosen))
}
