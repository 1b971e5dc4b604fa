package importer

import (
	"path/filepath"
	"strings"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/output"
)

// Report is the answer of import.
type Report struct {
	Dir     string      `json:"dir" secret:"none"`
	Files   []string    `json:"files" secret:"none"`
	Objects []Placement `json:"objects" secret:"none"`
	// Managers would go on managing the objects' fields after an apply.
	Managers []string `json:"-"`
	IsMany   bool     `json:"-"`
}

// MoveTo puts the result's files and warnings into a folder, and returns the report of writing them there.
func (r *Result) MoveTo(dir string) Report {
	report := Report{Dir: filepath.Clean(dir), Objects: r.Objects, Managers: r.managers, IsMany: r.isMany}
	for i, file := range r.Files {
		report.Files = append(report.Files, file.Path)
		r.Files[i].Path = filepath.Join(dir, file.Path)
	}
	for _, warning := range r.Warnings {
		warning.Origin.Source = filepath.Join(dir, warning.Origin.Source)
	}
	return report
}

// Formats lists the ways to print the report.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("table", Report.printTable)
}

func (r Report) printTable(p *output.Page) {
	table := output.Table{Columns: []output.Column{{Title: "OBJECT"}, {Title: "AS"}, {Title: "WHERE", Elastic: true}}}
	for _, object := range r.Objects {
		where := strings.Join(object.Files, ", ")
		switch object.As {
		case Reference:
			where = "left out; --with-secrets writes it"
		case Hook:
			where += ", which the app does not list"
		}
		table.Add(output.Cell{Text: object.Object}, output.Cell{Text: string(object.As), Style: output.Cyan},
			output.Cell{Text: where})
	}
	p.Table(table)
	p.Blank()
	next := "kubectl kustz diff"
	what := "app"
	if r.IsMany {
		next, what = next+" -R "+followup.Quote(r.Dir), "apps"
	} else if r.Dir != "." {
		next += " in " + r.Dir
	}
	p.Linef(output.Plain, "Wrote %s. Next: %s compares the %s with the cluster.", output.Count(len(r.Files), "file"),
		next, what)
	if len(r.Managers) > 0 {
		p.Linef(output.Plain, "Give the first apply --take-over %s, or a field that you drop later will stay.",
			strings.Join(r.Managers, ","))
	}
}
