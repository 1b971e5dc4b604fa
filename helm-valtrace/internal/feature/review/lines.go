package review

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// editedLine is a line of a chart's file that the change has written, or deleted from the base.
type editedLine struct {
	at        diag.Origin
	text      string
	isDeleted bool
}

// editedLines lists the written lines of a file, and then the deleted ones.
func editedLines(old, now *engine.Chart, name string) (lines []editedLine) {
	add := func(chart *engine.Chart, numbers []int, isDeleted bool) {
		texts := strings.Split(string(chart.File(name)), "\n")
		for _, n := range numbers {
			lines = append(lines, editedLine{chart.Origin(name).At(n, 0), strings.TrimSpace(texts[n-1]), isDeleted})
		}
	}
	written, deleted := workspace.DiffLines(old.File(name), now.File(name))
	add(now, written, false)
	// A report quotes the lines of the base that it names, and a file of data may hold anything.
	if strings.HasPrefix(name, "templates/") || strings.HasPrefix(name, "crds/") || name == "Chart.yaml" {
		add(old, deleted, true)
	}
	return lines
}

// placeInFile returns the cause of an edit to a chart's file, at the edited line that fits a field best.
// Without any, it names the file alone.
func (c *comparison) placeInFile(e *edit, field manifest.FieldChange) manifest.Cause {
	cause, lines := e.cause, e.lines()
	if len(lines) == 0 {
		return c.behind(cause, nil, nil)
	}
	best := slices.MaxFunc(lines, func(a, b editedLine) int { return a.fit(field) - b.fit(field) })
	if cause.Origin = best.at; best.isDeleted {
		cause.Origin = c.InBase(best.at)
	}
	return c.behind(cause, nil, nil)
}

// placeInTemplate blames an edited line in the template of an object, or in one that it includes, as for a checksum.
// Without any, it names the object's template alone.
func (c *comparison) placeInTemplate(o *objectChange, field manifest.FieldChange) manifest.Cause {
	at := c.templateOf(o)
	for _, t := range c.files.templates {
		if t.edit.cause.Origin.Source == at.Source {
			return c.placeInFile(t.edit, field)
		}
	}
	for _, t := range c.files.templates {
		name, isBeside := strings.CutPrefix(at.Source, t.now.Prefix)
		if isBeside && bytes.Contains(t.now.File(name), []byte(strings.TrimPrefix(t.name, "templates"))) {
			return c.placeInFile(t.edit, field)
		}
	}
	return manifest.Cause{Kind: manifest.ByChart, Origin: at}
}

// fit is highest for a line with the field's name and its value, and lowest for one that is empty or a comment.
func (l editedLine) fit(field manifest.FieldChange) int {
	if l.text == "" || l.text[0] == '#' || strings.HasPrefix(strings.TrimLeft(l.text, "{- "), "/*") {
		return 0
	}
	fit, path, value := 1, field.Path(), field.To
	if field.Change == values.Removed {
		value = field.From
	}
	// Only a deleted line can have held what is gone, and only a written one what has come.
	if len(path) == 0 || field.Change == values.Removed && !l.isDeleted || field.Change == values.Added && l.isDeleted {
		return fit
	}
	key, rest, _ := strings.Cut(l.text, ":")
	last := path[len(path)-1]
	if last.Name != "" && (strings.Trim(key, `-"' `) == last.Name || last.IsItem() && strings.Contains(rest, last.Name)) {
		fit += 2
	}
	if text := fmt.Sprint(value); text != "" && strings.Contains(l.text, text) {
		fit++
	}
	return fit
}
