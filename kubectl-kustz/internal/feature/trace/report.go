package trace

import (
	"strings"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Report is the answer of trace. Prepare fills its lists.
type Report struct {
	Keys    []values.Key `json:"keys" secret:"none"`
	Deleted []values.Key `json:"deleted" secret:"none"`
	Masked  []string     `json:"masked" secret:"none"`
	// Objects are those of the app's resources, or of an overlay.
	Objects   []objecttrace.Object `json:"objects"`
	IsOverlay bool                 `json:"-"`
	// Layers are the files of an app that has extends, weakest first.
	Layers []string `json:"layers,omitempty" secret:"none"`
	// Rows is Keys for the table, in which a count of its lines stands for a file.
	Rows []values.Key `json:"-" secret:"none"`
	// Defaults counts the defaults that were left out.
	Defaults int `json:"-"`

	selected []Key
}

// NewReport lists the keys that match one of the globs, or all if there are none.
func NewReport(keys []Key, globs []string, withDefaults bool) Report {
	var report Report
	glob := values.NewGlob(globs...)
	for _, key := range keys {
		switch {
		case !glob.Match(key.Path):
		case key.Origin.Kind == diag.Default && !withDefaults:
			report.Defaults++
		default:
			report.selected = append(report.selected, key)
		}
	}
	return report
}

// Prepare masks each key by what it holds. By their paths, every reference to a Secret would be masked too.
func (r *Report) Prepare(redactor *secret.Redactor) {
	r.Keys = []values.Key{}
	r.Deleted = []values.Key{}
	r.Masked = []string{}
	for _, key := range r.selected {
		masked, hidden := key.masked(redactor)
		if hidden {
			r.Masked = append(r.Masked, masked.Key)
		}
		if key.Deleted {
			r.Deleted = append(r.Deleted, masked)
			continue
		}
		r.Keys = append(r.Keys, masked)
		text, _ := key.Value.(string)
		if key.IsFile && strings.Contains(text, "\n") && masked.Value != secret.Masked(secret.Mask) {
			lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
			masked.Value = []any{output.Count(lines, "line")}
		}
		r.Rows = append(r.Rows, masked)
	}
}

// Formats lists the ways to print the report.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("table", Report.printTable)
}

func (r Report) printTable(p *output.Page) {
	switch {
	case len(r.Rows)+len(r.Deleted) > 0 && r.Layers != nil:
		p.KeyChains(r.Rows, r.Deleted...)
	case len(r.Rows)+len(r.Deleted) > 0:
		p.KeyTable(r.Rows, r.Deleted...)
	case r.Defaults+len(r.Objects) == 0:
		p.Linef(output.Plain, "No key matches.")
	}
	if len(r.Rows)+len(r.Deleted) > 0 && len(r.Objects) > 0 {
		p.Blank()
	}
	objecttrace.Print(p, r.Objects)
	if r.Defaults > 0 || r.Layers != nil {
		p.Blank()
	}
	if r.Layers != nil {
		p.Linef(output.Faint, "Layers, weakest first: %s", strings.Join(r.Layers, ", "))
	}
	if r.Defaults > 0 {
		p.Linef(output.Faint, "--all also lists %s.", output.Count(r.Defaults, "default"))
	}
}

// Next shows what the values become.
func (r Report) Next(made followup.Call) followup.Step {
	if r.IsOverlay {
		return followup.Step{}
	}
	return followup.Step{Purpose: "To see the objects that these values make", Call: made.To("build")}
}
