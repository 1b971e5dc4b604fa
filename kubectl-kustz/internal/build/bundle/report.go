package bundle

import (
	"cmp"
	"path"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Report is the answer of render.
type Report struct {
	Dir   string       `json:"dir" secret:"none"`
	Stale bool         `json:"stale"`
	Files []FileReport `json:"files"`
	Check bool         `json:"-"`
}

// FileReport is what happens to one file.
type FileReport struct {
	Path   string            `json:"path" secret:"none"`
	Change values.ChangeKind `json:"change"`
	// Prepare sets one of these three for a file whose change is to be shown.
	Diff *output.TextDiff `json:"-" secret:"none"`
	// Withheld is for a file that may hold a Secret's data.
	Withheld bool `json:"-"`
	// Masked is for a file that is one secret as a whole.
	Masked bool `json:"-"`

	// shown is nil unless the change is to be shown.
	shown *Change
	key   string
}

// Report lists the plan's changes. That of a check also shows how each file differs.
func (p *Plan) Report(check bool) Report {
	report := Report{Dir: p.bundle.dir, Stale: p.Stale(), Check: check}
	for _, change := range p.Changes {
		file := FileReport{Path: change.Path, Change: change.Change}
		if check && change.Change == values.Changed {
			file.shown = &change
			file.key = cmp.Or(p.bundle.Files[change.name].key, path.Base(change.name))
		}
		report.Files = append(report.Files, file)
	}
	return report
}

// Formats lists the ways to print the report.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("text", Report.printText)
}

// PrintFiles prints the files that change.
func (r Report) PrintFiles(p *output.Page) {
	for _, file := range r.Files {
		if file.Change != Unchanged {
			file.print(p)
		}
	}
}

func (r Report) printText(p *output.Page) {
	r.PrintFiles(p)
	folder := r.Dir
	if folder == "." {
		folder = "The current folder"
	}
	switch {
	case !r.Stale:
		p.Linef(output.Green, "%s is up to date.", folder)
	case r.Check:
		p.Linef(output.Bold, "%s is stale; run the same command without --check.", folder)
	default:
		p.Linef(output.Plain, "%s is rendered.", folder)
	}
}

func (f FileReport) print(p *output.Page) {
	note := ""
	if f.Withheld {
		note = "may hold secret data; --show-secrets prints the diff"
	}
	objectdiff.Heading(p, f.Change, f.Path, note)
	switch {
	case f.Masked:
		p.ValueDiff(secret.Masked(secret.Mask), secret.Masked(secret.Mask))
	case f.Diff != nil:
		p.TextDiff(*f.Diff)
	}
}

// Next renders a stale folder, or names the check for one that was written.
func (r Report) Next(made followup.Call) followup.Step {
	render := made.Keeping("output-dir", "include-secrets", "all-envs", "apps-only")
	switch {
	case !r.Check:
		return followup.Step{Purpose: "To check in CI that the commit is up to date", Call: render.With("check", "true")}
	case r.Stale:
		return followup.Step{Purpose: "To write these changes", Call: render}
	}
	return followup.Step{}
}
