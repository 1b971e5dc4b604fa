package where

import (
	"fmt"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/output"
)

// How much the text shows without --all. JSON has everything.
const (
	fewExamples = 3
	fewObjects  = 3
	fewRows     = 15
)

// Report is the keys that set a field, the most specific first.
type Report struct {
	Helm       engine.Info  `json:"helm"`
	Field      string       `json:"field"`
	Keys       []Answer     `json:"keys"`
	Unsettable []Unsettable `json:"unsettable"`
	Notes      []string     `json:"notes"`
	// All prints the example of every key.
	All bool `json:"-"`
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{{Name: "text", Print: Report.text}, output.JSONFormat[Report]()}
}

func (r Report) text(p *output.Page) {
	var sections []func()
	shown := r.limit(len(r.Keys), fewExamples)
	for _, answer := range r.Keys[:shown] {
		sections = append(sections, func() { r.printAnswer(p, answer) })
	}
	if shown < len(r.Keys) {
		sections = append(sections, func() { r.printOtherKeys(p, r.Keys[shown:]) })
	}
	if len(r.Unsettable) > 0 {
		sections = append(sections, func() { r.printUnsettable(p) })
	}
	if len(r.Notes) > 0 {
		sections = append(sections, func() { p.Notes("", r.Notes) })
	}
	for i, section := range sections {
		if i > 0 {
			p.Blank()
		}
		section()
	}
}

func (r Report) limit(count, few int) int {
	if r.All {
		return count
	}
	return min(count, few)
}

// printAnswer writes all but the example as comments, so that the whole can be pasted.
func (r Report) printAnswer(p *output.Page, answer Answer) {
	comment := func(style output.Style, format string, args ...any) {
		p.Prose("# ", output.Cell{Text: "# " + fmt.Sprintf(format, args...), Style: style})
	}
	comment(output.Bold, "%s sets %s", answer.Key, answer.Field)
	comment(output.Faint, "in %s", r.someOf(answer.Objects, fewObjects))
	if len(answer.Needs) > 0 {
		comment(output.Yellow, "It needs %s.", strings.Join(answer.Needs, " and "))
	}
	if answer.Asks != "" {
		comment(output.Yellow, "The chart then asks for more: %s", strings.Join(strings.Fields(answer.Asks), " "))
	}
	if answer.Replaces != nil {
		comment(output.Yellow, "This replaces the list at %s, so copy the items that you want to keep.", answer.Replaces)
	}
	for line := range strings.Lines(answer.Example) {
		p.Linef(output.Plain, "%s", strings.TrimSuffix(line, "\n"))
	}
}

func (r Report) someOf(objects []string, few int) string {
	shown := r.limit(len(objects), few)
	text := strings.Join(objects[:shown], ", ")
	if shown < len(objects) {
		text += " and " + output.Count(len(objects)-shown, "more object")
	}
	return text
}

func (r Report) printOtherKeys(p *output.Page, answers []Answer) {
	table := output.Table{Columns: []output.Column{
		{Title: "OTHER KEY"}, {Title: "OBJECT", Elastic: true}, {Title: "NEEDS", Elastic: true, Optional: true},
	}}
	shown := r.limit(len(answers), fewRows)
	for _, answer := range answers[:shown] {
		table.Add(output.Cell{Text: answer.Key}, output.Cell{Text: r.someOf(answer.Objects, 1)},
			output.Cell{Text: strings.Join(answer.Needs, ", "), Style: output.Yellow})
	}
	p.Table(table)
	if shown < len(answers) {
		p.Linef(output.Faint, "and %s", output.Count(len(answers)-shown, "more key"))
	}
	printHint(p, "--object KIND/NAME narrows the list, and --all prints an example for every key.")
}

func (r Report) printUnsettable(p *output.Page) {
	p.Linef(output.Bold, "No key sets %s in:", r.Field)
	table := output.Table{Columns: []output.Column{{Title: "OBJECT"}, {Title: "TEMPLATE"}}}
	shown := r.limit(len(r.Unsettable), fewRows)
	for _, one := range r.Unsettable[:shown] {
		table.Add(output.Cell{Text: one.Object}, output.PlaceCell(one.Template))
	}
	p.Table(table)
	if shown < len(r.Unsettable) {
		p.Linef(output.Faint, "and %s, which --all lists", output.Count(len(r.Unsettable)-shown, "more object"))
	}
	printHint(p, "To set it there, change the template, or patch the output with a post-renderer.")
}

func printHint(p *output.Page, text string) {
	p.Prose("", output.Cell{Text: text, Style: output.Faint})
}

// Next checks the values once an example is among them.
func (r Report) Next(made followup.Call) followup.Step {
	if len(r.Keys) == 0 {
		return followup.Step{}
	}
	return followup.Step{Purpose: "To check your values after pasting", Call: made.To("lint", made.Args[1:]...)}
}
