package review

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

const (
	// commentSize is GitHub's limit of 65,536 characters, less room for closing tags, the last note and a link.
	commentSize = 63000
	// The most that one part may take, so that it leaves room for the others.
	summaryApps  = 30
	findingsSize = 30000
	blockLines   = 40
	lineWidth    = 300
	messageWidth = 2000
)

// comment is a pull request's comment, which refuses what would take it past its size.
type comment struct {
	strings.Builder
	// leftOut counts what was refused, by its noun.
	leftOut map[string]int
}

// add appends text if the comment stays within size, and otherwise counts it under noun.
func (c *comment) add(size int, noun, text string) bool {
	text = output.Defuse(text)
	if c.Len()+len(text) > size {
		c.leftOut[noun]++
		return false
	}
	c.WriteString(text)
	return true
}

func (c *comment) printf(format string, args ...any) { fmt.Fprintf(&c.Builder, format, args...) }

// Markdown prints a comment for a pull request: a summary, the findings, and the changes folded.
func (r Report) Markdown(p *output.Page) {
	c := &comment{leftOut: map[string]int{}}
	c.printf("### %s\n\n", r.summary())
	if r.Base != "" {
		c.printf("Compared with %s.\n\n", code(cut(r.Base, lineWidth)))
	}
	r.appTable(c)
	r.findingList(c)
	r.acceptedList(c)
	r.ineffectiveList(c)
	r.imageList(c)
	for _, one := range r.groups() {
		r.groupDetails(c, one)
	}
	r.noteList(c)
	var parts []string
	for _, noun := range []string{"finding", "edit", "image", "change", "note"} {
		if n := c.leftOut[noun]; n > 0 {
			parts = append(parts, output.Count(n, noun))
		}
	}
	if len(parts) > 0 {
		c.printf("**Left out to fit a comment: %s.** The report from `-o html` has everything.\n", sentenceList(parts))
	}
	p.Markup(strings.TrimRight(c.String(), "\n") + "\n")
}

func cut(text string, width int) string { return runewidth.Truncate(text, width, "…") }

// appTable has a row for the apps that fare alike, so that a hundred of them take one line.
func (r Report) appTable(c *comment) {
	var outcomes merger[[2]string]
	for _, app := range r.Apps {
		cells := [2]string{prose(cut(app.outcome(), lineWidth)), severityCounts(app.Findings)}
		outcomes.add(fmt.Sprint(cells), app.ID, cells)
	}
	if len(outcomes.all) == 0 {
		return
	}
	c.WriteString("| App | Result | Findings |\n|---|---|---|\n")
	more := 0
	for i, entry := range outcomes.all {
		line := fmt.Sprintf("| %s | %s | %s |\n", firstFew(entry.apps, code), entry.item[0], entry.item[1])
		if i >= summaryApps || !c.add(findingsSize/2, "app", line) {
			more += len(entry.apps)
		}
	}
	if more > 0 {
		c.printf("| %s | | |\n", output.Count(more, "more app"))
	}
	c.WriteString("\n")
}

func (r Report) findingList(c *comment) {
	findings := r.sharedFindings()
	urgent := len(findings) - findings.Count(diag.Info)
	for _, f := range findings[:urgent] {
		c.add(findingsSize, "finding", findingItem(f))
	}
	if urgent > 0 {
		c.WriteString("\n")
	}
	if notes := findings[urgent:]; len(notes) > 0 {
		c.printf("<details><summary>%s</summary>\n\n", output.Count(len(notes), "informational finding"))
		size := min(findingsSize, c.Len()+findingsSize/4)
		for _, f := range notes {
			c.add(size, "finding", findingItem(f))
		}
		c.WriteString("\n</details>\n\n")
	}
}

func (r Report) acceptedList(c *comment) {
	size := c.Len() + findingsSize/3
	for _, f := range r.Accepted {
		c.add(size, "finding", "- **accepted** "+code(f.Rule)+": "+prose(cut(acceptance(f), messageWidth))+"\n")
	}
	if len(r.Accepted) > 0 {
		c.WriteString("\n")
	}
}

func findingItem(f *diag.Finding) string {
	item := "- **" + string(f.Severity) + "** " + code(f.Rule)
	if f.Origin.Source != "" {
		item += " at " + code(f.Origin.String())
	}
	if len(f.Apps) > 0 {
		item += " in " + firstFew(f.Apps, code)
	}
	item += ": " + prose(cut(f.Message, messageWidth))
	if f.Hint != "" {
		item += "<br>Fix: " + prose(cut(f.Hint, messageWidth))
	}
	return item + "\n"
}

func (r Report) ineffectiveList(c *comment) {
	edits := r.sharedIneffective()
	size := min(commentSize, c.Len()+findingsSize/3)
	for _, entry := range edits {
		edit := entry.item
		c.add(size, "edit", fmt.Sprintf("- **no effect** in %s: %s (%s) %s\n",
			firstFew(entry.apps, code), code(edit.Key), code(edit.Origin.String()), prose(edit.Reason)))
	}
	if len(edits) > 0 {
		c.WriteString("\n")
	}
}

func (r Report) groupDetails(c *comment, g *group) {
	title := output.Count(len(g.rows), "change") + " in " + firstFew(g.apps, htmlCode)
	head := "<details><summary>" + title + "</summary>\n\n| Object | Field | Change | Cause |\n|---|---|---|---|\n"
	// The head is only worth its room with a row or two.
	if !c.add(commentSize-2*lineWidth, "group", head) {
		c.leftOut["change"] += len(g.rows)
		return
	}
	var blocks []string
	reserved := 0
	for _, entry := range g.rows {
		one, block := entry.item, ""
		objects := firstFew(entry.objects, code)
		if len(one.Lines) > 0 {
			block = "\n" + objects + " " + code(one.Field) + "\n\n" + diffBlock(firstLines(one.Lines))
			one.Change += " (see below)"
		}
		line := fmt.Sprintf("| %s | %s | %s | %s |\n",
			objects, code(manifest.ShortField(one.Field)), changeCell(one), causeCell(one.Causes))
		if c.add(commentSize-reserved-len(block), "change", line) && block != "" {
			blocks = append(blocks, block)
			reserved += len(block)
		}
	}
	for _, block := range blocks {
		c.add(commentSize, "change", block)
	}
	c.WriteString("\n</details>\n\n")
}

func firstLines(lines []string) []string {
	kept := lists.Map(lines[:min(len(lines), blockLines)], func(line string) string { return cut(line, lineWidth) })
	if more := len(lines) - len(kept); more > 0 {
		kept = append(kept, "@@ "+output.Count(more, "more line")+" left out @@")
	}
	return kept
}

func changeCell(one row) string {
	if one.Field == "" || len(one.Lines) > 0 {
		return prose(one.Change)
	}
	return code(one.Change)
}

func causeCell(causes []manifest.Cause) string {
	var parts []string
	for _, cause := range causes {
		key, place := causeText(cause)
		parts = append(parts, strings.TrimSpace(code(key)+" "+code(place)))
	}
	return strings.Join(parts, "<br>")
}

func (r Report) noteList(c *comment) {
	for _, entry := range r.sharedNotes() {
		c.add(commentSize, "note", firstFew(entry.apps, code)+": "+prose(cut(entry.item, messageWidth))+"\n\n")
	}
	for _, note := range r.Notes {
		c.add(commentSize, "note", "Note: "+prose(cut(note, messageWidth))+"\n\n")
	}
}
