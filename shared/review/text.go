package review

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Text prints the report for a terminal or a log: the verdict and the findings, the images, and the changes.
func (r Report) Text(p *output.Page) {
	if p.Width() == 0 { // a terminal can open a local path
		r = r.withoutLocalPaths()
	}
	r.printVerdict(p)
	findings := r.leadingFindings()
	r.printFindings(p, findings)
	if len(r.Accepted) > 0 {
		p.Blank()
		r.printAccepted(p)
	}
	r.printImages(p)
	for _, one := range r.sections() {
		p.Blank()
		p.Prose("    ", output.Cell{Text: firstFew(one.Apps, asIs), Style: output.Bold}, output.Cell{Text: "  " + one.Result})
		p.Indent(func() { one.write(p, r.All) })
	}
	closing := lists.Filter([]string{r.counted().sentence(" --all lists them."), r.ruleHelp(findings, asIs)}, isSet)
	if len(r.Notes)+len(closing) > 0 {
		p.Blank()
	}
	p.Notes("", r.Notes)
	for _, sentence := range closing {
		p.Linef(output.Faint, "%s", sentence)
	}
}

func (r Report) printVerdict(p *output.Page) {
	p.Linef(output.Bold, "%s", r.summary())
	grave, expected := r.graveOutcomes(), r.expectedOutcomes()
	if grave != "" && expected != "" {
		expected = " " + expected
	}
	if grave+expected != "" {
		p.Prose("", output.Cell{Text: grave, Style: output.Red}, output.Cell{Text: expected})
	}
}

func isSet(text string) bool { return text != "" }

// leadingFindings are those that stand before the changes: every error and warning, and what belongs to no app.
func (r Report) leadingFindings() []finding {
	return r.alike(lists.Filter(r.sharedFindings(), func(f *diag.Finding) bool {
		return !isInfo(f) || slices.Contains(r.Findings, f)
	}))
}

// Text prints one app without its heading. What the user must act on comes first.
func (a App) Text(p *output.Page, all bool) {
	infos, urgent := lists.Partition(a.Findings, isInfo)
	for _, finding := range urgent {
		p.Finding(finding)
	}
	rows, counted := a.shown(all)
	if len(urgent) > 0 && len(rows) > 0 {
		p.Blank()
	}
	body{Rows: rows, Ineffective: a.Ineffective, Infos: infos, Notes: a.allNotes()}.write(p, all)
	if sentence := counted.sentence(" --all lists them."); sentence != "" {
		p.Linef(output.Faint, "%s", sentence)
	}
}

func (b body) write(p *output.Page, all bool) {
	printRows(p, b.Rows, all)
	for _, edit := range b.Ineffective {
		p.Prose("    ", output.Cell{Text: "no effect here: " + edit.sentence(), Style: output.Yellow})
	}
	for _, finding := range b.Infos {
		p.Finding(finding)
	}
	p.Notes("", b.Notes)
}
