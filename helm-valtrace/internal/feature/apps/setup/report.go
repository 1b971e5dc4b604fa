package setup

import (
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/output"
)

// Report is what init has written, or would write.
type Report struct {
	Files []File `json:"files"`
	// Found and Unknown say what it could tell, and what it could not.
	Found   []string `json:"found"`
	Unknown []string `json:"unknown"`
	DryRun  bool     `json:"dryRun"`
}

// File is one new file.
type File struct {
	Path     string          `json:"path" secret:"none"`
	Text     string          `json:"text"`
	Document output.Document `json:"-"`
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("text", Report.text)
}

func (r Report) text(p *output.Page) {
	list := func(title string, style output.Style, sentences []string) {
		if len(sentences) > 0 {
			p.Linef(output.Bold, "%s", title)
			for _, sentence := range sentences {
				p.Linef(style, "- %s", sentence)
			}
			p.Blank()
		}
	}
	list("Found", output.Plain, r.Found)
	list("Could not tell", output.Yellow, r.Unknown)
	for _, file := range r.Files {
		if r.DryRun {
			p.Linef(output.Bold, "Would write %s:", file.Path)
			p.Document(file.Document)
		} else {
			p.Linef(output.Plain, "Wrote %s. Check it, and merge it before the changes that need it.", file.Path)
		}
	}
}

// Next lists the apps that the settings give.
func (r Report) Next(made followup.Call) followup.Step {
	if r.DryRun {
		return followup.Step{}
	}
	return followup.Step{Purpose: "To list the apps", Call: made.To("apps").With("from", ".")}
}
