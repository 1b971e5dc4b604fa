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
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// Report is the story of one key, or of each key in a map.
type Report struct {
	Helm   engine.Info    `json:"helm"`
	Key    string         `json:"key" secret:"key"`
	Merged []diag.Origin  `json:"merged"`
	Keys   []ExplainedKey `json:"keys"`
	Notes  []string       `json:"notes"`
	Masked []string       `json:"masked" secret:"masked"`
}

// ExplainedKey is one story, and the fields that its key decides.
type ExplainedKey struct {
	Story
	Affects []probe.Effect `json:"affects"`
	// Effect is left out where nothing was rendered, or too little to call the key unused.
	Effect probe.Status `json:"effect,omitempty"`
	// Random holds the fields for which the chart makes up a value, because this key is empty.
	Random []RandomField `json:"random,omitempty"`
}

// RandomField is a field that the chart makes up. Fate says what becomes of it when the release is deployed again.
type RandomField struct {
	random.Field
	Fate string `json:"fate"`
}

// Prepare masks the items as a list, because one may be secret on account of the one before it.
func (k *ExplainedKey) Prepare(r *secret.Redactor) {
	masked, _ := r.Value(k.Path, k.Value)
	if items, _ := masked.([]any); len(items) == len(k.Items) {
		k.Items = slices.Clone(k.Items)
		for i := range items {
			k.Items[i].Value = items[i]
		}
	}
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{{Name: "text", Print: Report.text}, output.JSONFormat[Report]()}
}

func (r Report) text(p *output.Page) {
	if len(r.Merged) > 0 {
		places := make([]string, len(r.Merged))
		for i, origin := range r.Merged {
			places[i] = output.Place(origin)
		}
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

func (k ExplainedKey) print(p *output.Page) {
	switch {
	case k.Present:
		p.Linef(output.Bold, "%s = %s", k.Key.Key, output.Value(k.Value))
	case k.Value == nil:
		p.Linef(output.Red, "%s is deleted", k.Key.Key)
	default:
		p.Linef(output.Bold, "%s would be %s", k.Key.Key, output.Value(k.Value))
	}
	p.Table(k.steps())
	printSection(p, "rule", ruleWords(k.Rule))
	var items, views, constraints []string
	for i, item := range k.Items {
		items = append(items, fmt.Sprintf("[%d] %s  %s", i, item.Origin, output.Whole(item.Value)))
	}
	for _, view := range k.SeenBy {
		views = append(views, view.Chart+", as .Values."+view.Key)
	}
	for _, constraint := range k.Schema {
		constraints = append(constraints, fmt.Sprintf("%s (%s)", constraint.Text, constraint.Origin))
	}
	printSection(p, "items", items...)
	printSection(p, "seen by", views...)
	printSection(p, "comment", k.Comment...)
	printSection(p, "schema", constraints...)
	printSection(p, "affects", k.effectLines()...)
	printSection(p, "random", k.randomLines()...)
}

func (k ExplainedKey) randomLines() []string {
	var lines []string
	for i, random := range k.Random {
		lines = append(lines, random.Object+"  "+random.Field.Field)
		if i == len(k.Random)-1 || k.Random[i+1].Fate != random.Fate {
			lines = append(lines, "the key is empty, so the chart makes up a value; "+random.Fate)
		}
	}
	return lines
}

func (k ExplainedKey) steps() output.Table {
	table := output.Table{Columns: []output.Column{
		{}, {Title: "LAYER"}, {Title: "VALUE", Elastic: true}, {Title: "SOURCE LINE", Elastic: true, Optional: true},
	}}
	for i, step := range k.Steps {
		mark, value := output.Cell{Text: " "}, output.ValueCell(step.Value, output.Plain)
		if step.Key != k.Key.Key {
			value.Text = step.Key + ": " + value.Text
		}
		if i == len(k.Steps)-1 {
			mark, value.Style = output.Cell{Text: ">", Style: output.Green}, output.Bold
		}
		table.Add(mark, output.PlaceCell(step.Origin), value, output.Cell{Text: step.Text, Style: output.Faint})
	}
	return table
}

func (k ExplainedKey) effectLines() []string {
	switch {
	case len(k.Affects) == 0 && len(k.Random) > 0:
		return nil
	case len(k.Affects) == 0 && k.Effect == probe.Undetermined:
		return []string{"undetermined: " + k.Effect.Why()}
	case len(k.Affects) == 0 && k.Effect != "":
		return []string{"no field: " + k.Effect.Why()}
	}
	var lines []string
	for _, effect := range k.Affects {
		line := strings.TrimSpace(effect.Object + "  " + effect.Field)
		if note := effect.Note(k.Value); note != "" {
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
