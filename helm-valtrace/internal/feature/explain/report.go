package explain

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/random"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// Report is the story of one key, or of each key in a map.
type Report struct {
	Helm   engine.Info   `json:"helm"`
	Key    string        `json:"key" secret:"key"`
	Merged []diag.Origin `json:"merged"`
	Keys   []Story       `json:"keys"`
	Notes  []string      `json:"notes"`
	Masked []string      `json:"masked" secret:"masked"`
}

// RandomField is a field that the chart makes up. Fate says what becomes of it when the release is deployed again.
type RandomField struct {
	random.Field
	Fate string `json:"fate"`
}

// Prepare masks the items as a list, because one may be secret on account of the one before it.
func (s *Story) Prepare(r *secret.Redactor) {
	masked, _ := r.Value(s.Path, s.Value)
	if items, _ := masked.([]any); len(items) == len(s.Items) {
		s.Items = slices.Clone(s.Items)
		for i := range items {
			s.Items[i].Value = items[i]
		}
	}
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("text", Report.text)
}

func (r Report) text(p *output.Page) {
	if len(r.Merged) > 0 {
		places := lists.Map(r.Merged, output.Place)
		p.Linef(output.Bold, "%s is a map of %s", r.Key, output.Count(len(r.Keys), "key"))
		printSection(p, "merged from", places...)
		p.Blank()
	}
	for i, key := range r.Keys {
		if i > 0 {
			p.Blank()
		}
		key.print(p)
	}
	for _, note := range r.Notes {
		p.Blank()
		p.Linef(output.Yellow, "%s", note)
	}
}

// printSection prints lines beside a label.
func printSection(p *output.Page, label string, lines ...string) {
	for _, line := range lines {
		head := fmt.Sprintf("  %-12s", label)
		p.Prose(strings.Repeat(" ", len(head)+2), output.Cell{Text: head, Style: output.Faint}, output.Cell{Text: line})
		label = ""
	}
}

func ruleWords(rule Rule) string {
	return map[Rule]string{
		First:            "no other layer sets it",
		MapMerged:        "maps merge, and no other layer sets this key",
		Replaced:         "the stronger layer replaces the value",
		ListReplaced:     "a list replaces a list whole",
		ListEdited:       "an index edits the list of an earlier layer",
		NullDeleted:      "a null deletes the key",
		GlobalPushedDown: "a parent's global is pushed down, over the subchart's own",
		Imported:         "import-values copies it from a subchart",
	}[rule]
}

func (s Story) print(p *output.Page) {
	switch {
	case s.Present:
		p.Linef(output.Bold, "%s = %s", s.Key.Key, output.Value(s.Value))
	case s.Value == nil:
		p.Linef(output.Red, "%s is deleted", s.Key.Key)
	default:
		p.Linef(output.Bold, "%s would be %s", s.Key.Key, output.Value(s.Value))
	}
	p.Table(s.steps())
	printSection(p, "rule", ruleWords(s.Rule))
	var items, views, constraints []string
	for i, item := range s.Items {
		items = append(items, fmt.Sprintf("[%d] %s  %s", i, item.Origin, output.Whole(item.Value)))
	}
	for _, view := range s.SeenBy {
		views = append(views, view.Chart+", as .Values."+view.Key)
	}
	for _, constraint := range s.Schema {
		constraints = append(constraints, fmt.Sprintf("%s (%s)", constraint.Text, constraint.Origin))
	}
	printSection(p, "filled from", lists.Map(s.Definitions, output.Definition)...)
	printSection(p, "items", items...)
	printSection(p, "seen by", views...)
	printSection(p, "comment", s.Comment...)
	printSection(p, "schema", constraints...)
	printSection(p, "affects", s.effectLines()...)
	printSection(p, "random", s.randomLines()...)
}

func (s Story) randomLines() []string {
	var lines []string
	for i, random := range s.Random {
		lines = append(lines, random.Object+"  "+random.Field.Field)
		if i == len(s.Random)-1 || s.Random[i+1].Fate != random.Fate {
			lines = append(lines, "the key is empty, so the chart makes up a value; "+random.Fate)
		}
	}
	return lines
}

func (s Story) steps() output.Table {
	table := output.Table{Columns: []output.Column{
		{}, {Title: "LAYER"}, {Title: "VALUE", Elastic: true}, {Title: "SOURCE LINE", Elastic: true, Optional: true},
	}}
	for i, step := range s.Steps {
		mark, value := output.Cell{Text: " "}, output.ValueCell(step.Value, output.Plain)
		if step.Key != s.Key.Key {
			value.Text = step.Key + ": " + value.Text
		}
		if i == len(s.Steps)-1 {
			mark, value.Style = output.Cell{Text: ">", Style: output.Green}, output.Bold
		}
		table.Add(mark, output.PlaceCell(step.Origin), value, output.Cell{Text: step.Text, Style: output.Faint})
	}
	return table
}

func (s Story) effectLines() []string {
	switch {
	case len(s.Affects) == 0 && len(s.Random) > 0:
		return nil
	case len(s.Affects) == 0 && s.Effect == probe.Undetermined:
		return []string{"undetermined: " + s.Effect.Why()}
	case len(s.Affects) == 0 && s.Effect != "":
		return []string{"no field: " + s.Effect.Why()}
	}
	var lines []string
	for _, effect := range s.Affects {
		line := strings.TrimSpace(effect.Object + "  " + effect.Field)
		if note := effect.Note(s.Value); note != "" {
			line += "  (" + note + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

// Next looks for the mistakes that a surprising value often comes from.
func (Report) Next(made followup.Call) followup.Step {
	return followup.Step{Purpose: "To check these values for mistakes", Call: made.To("lint", made.Args[1:]...)}
}
