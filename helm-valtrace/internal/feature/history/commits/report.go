package commits

import (
	"strings"
	"time"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Report is the commits that changed an app, oldest first.
type Report struct {
	App     string   `json:"app" secret:"none"`
	Commits []Commit `json:"commits"`
	End     End      `json:"end"`
	Notes   []string `json:"notes"`
}

// End is the oldest commit that was looked at, and why no older one was.
type End struct {
	Reason Reason `json:"reason"`
	Commit string `json:"commit" secret:"none"`
}

// Reason is why a walk ends. Its text is part of the JSON contract.
type Reason string

// The reasons.
const (
	Created Reason = "created"
	Shallow Reason = "shallow"
	Limit   Reason = "max"
)

// Commit is one that changed something.
type Commit struct {
	Commit  string    `json:"commit" secret:"none"`
	Author  string    `json:"author"`
	Date    time.Time `json:"date"`
	Subject string    `json:"subject"`
	Changes []Change  `json:"changes"`
	// RenamedFrom is the ID that the app had before.
	RenamedFrom string       `json:"renamedFrom,omitempty" secret:"none"`
	Chart       *ChartChange `json:"chart,omitempty"`
}

// ChartChange is a move to another remote chart, or to another version of one.
type ChartChange struct {
	From   string      `json:"from"`
	To     string      `json:"to"`
	Origin diag.Origin `json:"origin"`
}

// Change is a key of a release, or a field of an app that has no chart.
type Change struct {
	Key    string            `json:"key,omitempty" secret:"key"`
	Object string            `json:"object,omitempty"`
	Field  string            `json:"field,omitempty"`
	Change values.ChangeKind `json:"change"`
	// From and To have been masked as parts of their trees or their objects.
	From any `json:"from" secret:"none"`
	To   any `json:"to" secret:"none"`
	// Origin is the value's line in the commit. Previous is its line before, as Origin is for one that is removed.
	Origin      diag.Origin         `json:"origin"`
	Previous    *diag.Origin        `json:"previous,omitempty"`
	Definitions []values.Definition `json:"definitions,omitempty"`

	// Name is Field for people. Uncovered says that the commit has taken out the Previous line.
	Name      string `json:"-"`
	Uncovered bool   `json:"-"`

	path  values.Path
	sides []objecttrace.Object
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("table", Report.table)
}

func (r Report) table(p *output.Page) {
	for _, commit := range r.Commits {
		day := commit.Date.Format(time.DateOnly)
		p.Linef(output.Bold, "%.12s  %s  %s  %s", commit.Commit, day, commit.Author, commit.Subject)
		p.Indent(func() { commit.print(p) })
		p.Blank()
	}
	p.Notes("", r.Notes)
	switch count := output.Count(len(r.Commits), "commit"); r.End.Reason {
	case Shallow:
		p.Linef(output.Yellow, "%s since %.12s, where this shallow clone ends. For the rest, run: git fetch --unshallow",
			count, r.End.Commit)
	case Limit:
		p.Linef(output.Faint, "The last %s; a higher --max goes further back.", count)
	default:
		p.Linef(output.Faint, "%s since %.12s, which added %s.", count, r.End.Commit, r.App)
	}
}

func (c Commit) print(p *output.Page) {
	if c.RenamedFrom != "" {
		p.Linef(output.Plain, "The app was called %s before.", c.RenamedFrom)
	}
	table := output.Table{Columns: []output.Column{
		{Title: "KEY"}, {Title: "FROM", Elastic: true}, {Title: "TO", Elastic: true}, {Title: "SET BY"},
	}}
	if c.Chart != nil {
		table.Add(output.Cell{Text: "(chart)"}, output.Cell{Text: c.Chart.From},
			output.Cell{Text: c.Chart.To, Style: output.Bold}, output.PlaceCell(c.Chart.Origin))
	}
	for _, change := range c.Changes {
		from, to := output.Sides(values.Change{Change: change.Change, From: change.From, To: change.To})
		place := output.PlaceCell(change.Origin)
		if change.Change == values.Removed {
			place.Text = "was " + place.Text
		} else if change.Uncovered {
			place.Text += ", was " + change.Previous.String()
		}
		name := strings.TrimSpace(change.Key + change.Object + " " + manifest.ShortField(change.Name))
		table.Add(output.Cell{Text: name}, from, to, place)
		for _, definition := range change.Definitions {
			place := output.Cell{Text: output.Definition(definition), Style: output.Cyan}
			table.Add(output.Cell{}, output.Cell{}, output.Cell{}, place)
		}
	}
	p.Table(table)
}
