package view

import (
	"fmt"
	"strings"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// How many apps a hover names in one line, and how many fields of one app.
const (
	maxApps   = 5
	maxFields = 6
)

// Markdown spells a hover. All that comes from a file stands in code, where no link or image is loaded.
func (h Hover) Markdown() string {
	var verdicts []string
	apps := map[string][]string{}
	for _, outcome := range h.Outcomes {
		verdict := outcome.verdict() + outcome.details()
		verdicts, apps[verdict] = lists.AppendNew(verdicts, verdict), append(apps[verdict], code(outcome.App))
	}
	text := h.Doc.Markdown()
	for _, verdict := range verdicts {
		named, more := some(apps[verdict], maxApps)
		text += "- In " + strings.Join(named, ", ") + more + " " + verdict
	}
	return text
}

// Markdown is "" for the empty Doc.
func (d Doc) Markdown() (text string) {
	if d.Key != "" {
		text += "**" + code(d.Key) + "**\n\n"
	}
	if len(d.Comment) > 0 {
		comment := strings.Join(d.Comment, "\n")
		fence := "``" + ticksFor(comment)
		text += fence + "text\n" + comment + "\n" + fence + "\n\n"
	}
	if d.DefaultAt.Source != "" {
		text += fmt.Sprintf("The default is %s, at %s.\n\n", code(output.Value(d.Default)), code(d.DefaultAt.String()))
	}
	if d.Schema != "" {
		text += "The schema asks for " + code(d.Schema) + ".\n\n"
	}
	return text
}

func (o Outcome) verdict() string {
	switch o.fate {
	case merges:
		return "this map is **merged** with the other layers."
	case feeds:
		return "this line is **changed** by " + code(o.Winner.String()) + "."
	case loses:
		return "this line **loses** to " + code(o.Winner.String()) + "."
	}
	return "this line **wins**."
}

func (o Outcome) details() (text string) {
	d := o.Detail
	if d.HasValue {
		text += " The value is " + code(output.Value(d.Value)) + "."
	}
	if len(d.Fields) == 0 && d.Why != "" {
		return text + " " + strings.ToUpper(d.Why[:1]) + d.Why[1:] + ".\n"
	}
	if len(d.Fields) == 0 {
		return text + "\n"
	}
	fields, more := some(lists.Map(d.Fields, Field.markdown), maxFields)
	return text + " It decides:\n  - " + strings.Join(fields, "\n  - ") + more + "\n"
}

func (f Field) markdown() string {
	text := code(strings.TrimSpace(f.Object + " " + f.Name))
	if f.Note != "" {
		text += " (" + f.Note + ")"
	}
	return text
}

// some returns the first items, and the words that count the others.
func some(items []string, limit int) (first []string, more string) {
	if len(items) <= limit {
		return items, ""
	}
	return items[:limit], fmt.Sprintf(" and %d more", len(items)-limit)
}

func code(text string) string {
	text = strings.NewReplacer("\n", " ", "\r", " ").Replace(text)
	ticks := ticksFor(text)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// ticksFor returns more backticks than a text has in a row.
func ticksFor(text string) string {
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}
