package review

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

const (
	// commentSize is GitHub's limit of 65,536 characters, less room for closing tags, the last note and a link.
	commentSize = 63000
	// The most that one part may take, so that it leaves room for the others.
	findingsSize = 30000
	partSize     = 10000
	blockLines   = 40
	lineWidth    = 300
	messageWidth = 2000
)

// comment is a report as a pull request's comment, which refuses what would take it past its size.
type comment struct {
	Report
	text strings.Builder
	// leftOut counts what was refused, by its noun.
	leftOut map[string]int
}

// Markdown prints a comment for a pull request: the verdict and the findings, the images, and the changes.
func (r Report) Markdown(p *output.Page) {
	c := &comment{Report: r.withoutLocalPaths(), leftOut: map[string]int{}}
	findings := c.leadingFindings()
	c.verdict()
	c.findingList(findings)
	c.acceptedList()
	c.imageList()
	c.sectionList()
	c.closing(findings)
	p.Markup(strings.TrimRight(c.text.String(), "\n") + "\n")
}

// add appends text if the comment stays within size, and otherwise counts it under noun.
func (c *comment) add(size int, noun, text string) bool {
	text = output.Defuse(text)
	if c.text.Len()+len(text) > size {
		c.leftOut[noun]++
		return false
	}
	c.text.WriteString(text)
	return true
}

func (c *comment) printf(format string, args ...any) { fmt.Fprintf(&c.text, format, args...) }

// endBlock ends a list or a table, which would otherwise take in the next line.
func (c *comment) endBlock() {
	if !strings.HasSuffix(c.text.String(), "\n\n") {
		c.printf("\n")
	}
}

// folded puts what body prints behind a title, which is HTML.
func (c *comment) folded(title string, body func()) {
	c.printf("<details><summary>%s</summary>\n\n", title)
	body()
	c.endBlock()
	c.printf("</details>\n\n")
}

func cut(text string, width int) string { return runewidth.Truncate(text, width, "…") }

// place spells a place, as a link if its file has a page.
func (c *comment) place(at diag.Origin) string {
	text := code(withShortCommit(output.Place(at)))
	if address := c.address(at); address != "" {
		return "[" + text + "](" + address + ")"
	}
	return text
}

func (c *comment) verdict() {
	c.printf("### %s\n\n", c.summary())
	outcomes := c.expectedOutcomes()
	if grave := c.graveOutcomes(); grave != "" {
		outcomes = "**" + grave + "** " + outcomes
	}
	if outcomes != "" {
		c.printf("%s\n\n", strings.TrimSpace(outcomes))
	}
}

// listFolding lists the first items, and the rest behind a title.
func listFolding[T any](c *comment, first, rest []T, title string, add func(T)) {
	list := func(items []T) {
		for _, item := range items {
			add(item)
		}
	}
	list(first)
	c.endBlock()
	if len(rest) > 0 {
		c.folded(title, func() { list(rest) })
	}
}

func (c *comment) findingList(findings []finding) {
	first, rest := c.firstOfEachRule(findings)
	listFolding(c, first, rest, countByRule(rest, htmlCode), func(f finding) {
		c.add(findingsSize, "finding", c.findingItem(f))
	})
}

func (c *comment) findingItem(f finding) string {
	var where []string
	if f.Origin.Source != "" {
		where = append(where, "at "+firstFew(append([]diag.Origin{f.Origin}, f.Elsewhere...), c.place))
	}
	if len(f.Apps) > 0 {
		where = append(where, "in "+firstFew(f.Apps, code))
	}
	head := strings.TrimSpace("**" + string(f.Severity) + "** " + code(f.Rule))
	lines := []string{head + ": " + prose(cut(f.Message, messageWidth)), strings.Join(where, ", ")}
	if f.Hint != "" && !isInfo(f.Finding) {
		lines = append(lines, "Fix: "+prose(cut(f.Hint, messageWidth)))
	}
	return "- " + strings.Join(lists.Filter(lines, isSet), "<br>") + "\n"
}

func (c *comment) acceptedList() {
	size := c.text.Len() + partSize
	first, rest := c.firstOfEachRule(c.alike(c.Accepted))
	listFolding(c, first, rest, "Accepted: "+countByRule(rest, htmlCode), func(f finding) {
		c.add(size, "finding", "- **accepted** "+code(f.Rule)+": "+prose(cut(acceptance(f), messageWidth))+"\n")
	})
}

func (c *comment) imageList() {
	first, rest := c.firstImages()
	if len(first) == 0 {
		return
	}
	size := c.text.Len() + partSize
	c.printf("**Images**\n\n")
	listFolding(c, first, rest, output.Count(len(rest), "more image"), func(image Image) {
		c.add(size, "image", "- "+code(image.Change())+" in "+firstFew(image.Apps, code)+"\n")
	})
}

func (c *comment) closing(findings []finding) {
	for _, note := range c.Notes {
		c.add(commentSize, "note", "Note: "+prose(cut(note, messageWidth))+"\n\n")
	}
	var parts []string
	for _, noun := range []string{"finding", "edit", "image", "change", "note"} {
		if n := c.leftOut[noun]; n > 0 {
			parts = append(parts, output.Count(n, noun))
		}
	}
	if len(parts) > 0 {
		c.printf("**Left out to fit a comment: %s.** The report from `-o html` has everything.\n\n", sentenceList(parts))
	}
	small := []string{c.counted().sentence(" `--all` lists them."), c.ruleHelp(findings, code)}
	if c.Base != "" {
		small = append(small, "Compared with "+code(cut(withShortCommit(c.Base), lineWidth))+".")
	}
	if small = lists.Filter(small, isSet); len(small) > 0 {
		c.printf("<sub>%s</sub>\n", strings.Join(small, " "))
	}
}
