package review

import (
	"fmt"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

const (
	// openLines is how much of the changes a comment shows without a click, and titlesShown how many headings.
	openLines   = 24
	titlesShown = 10
	// titleSize is room for a heading and a row or two.
	titleSize = 1500
)

// sectionList shows the sections that are small, as far as there is room, and folds the others.
func (c *comment) sectionList() {
	sections, room := c.sections(), openLines
	for _, one := range sections[:min(len(sections), titlesShown)] {
		isOpen := one.lines() <= room
		if isOpen {
			room -= one.lines()
		}
		c.section(one, isOpen)
	}
	if len(sections) <= titlesShown {
		return
	}
	rest := sections[titlesShown:]
	apps := lists.FlatMap(rest, func(one section) []string { return one.Apps })
	c.folded("More in "+output.Count(len(lists.Unique(apps)), "app"), func() {
		for _, one := range rest {
			c.section(one, false)
		}
	})
}

// lines tells roughly how tall a section is.
func (s section) lines() int {
	n := s.size()
	if len(s.Rows) > 0 {
		n += 2
	}
	for _, one := range s.Rows {
		n += len(one.Lines)
	}
	return n
}

func (c *comment) section(s section, isOpen bool) {
	result := cut(s.Result, lineWidth)
	switch {
	case c.text.Len() > commentSize-titleSize:
		c.leftOut["change"] += max(1, s.size())
	case isOpen || s.size() == 0:
		c.printf("**%s** · %s\n\n", firstFew(s.Apps, code), prose(result))
		c.body(s.body)
	default:
		c.folded("<b>"+firstFew(s.Apps, htmlCode)+"</b> · "+htmlProse(result), func() { c.body(s.body) })
	}
}

func (c *comment) body(b body) {
	c.table(b.Rows)
	for _, edit := range b.Ineffective {
		item := fmt.Sprintf("- **no effect** here: %s (%s) %s\n", code(edit.Key), c.place(edit.Origin), prose(edit.Reason))
		c.add(commentSize, "edit", item)
	}
	for _, f := range b.Infos {
		c.add(commentSize, "finding", c.findingItem(finding{Finding: f}))
	}
	for _, note := range b.Notes {
		c.add(commentSize, "note", "- Note: "+prose(cut(note, messageWidth))+"\n")
	}
	c.endBlock()
}

func (c *comment) table(rows []row) {
	if len(rows) == 0 {
		return
	}
	c.printf("| Object | Change | Cause |\n|---|---|---|\n")
	var blocks []string
	reserved := 0
	for _, one := range rows {
		object, field, block := code(one.Object), code(manifest.ShortField(one.Field)), ""
		if n := len(one.Others); n > 0 {
			object += fmt.Sprintf(" and %d more", n)
		}
		change := field + "<br>" + code(one.Change)
		switch {
		case len(one.Lines) > 0:
			block = output.Defuse("\n" + object + " " + field + "\n\n" + diffBlock(firstLines(one.Lines)))
			change = field + "<br>" + prose(one.Change) + " (see below)"
		case one.IsGrave():
			change = "**" + prose(one.Change) + "**"
		case one.Field == "":
			change = prose(one.Change)
		}
		line := fmt.Sprintf("| %s | %s | %s |\n", object, change, c.causeCell(one))
		if c.add(commentSize-reserved-len(block), "change", line) && block != "" {
			blocks = append(blocks, block)
			reserved += len(block)
		}
	}
	for _, block := range blocks {
		c.add(commentSize, "change", block)
	}
	c.endBlock()
}

func firstLines(lines []string) []string {
	kept := lists.Map(lines[:min(len(lines), blockLines)], func(line string) string { return cut(line, lineWidth) })
	if more := len(lines) - len(kept); more > 0 {
		kept = append(kept, "@@ "+output.Count(more, "more line")+" left out @@")
	}
	return kept
}

// causeCell names a key once for all the places that follow it.
func (c *comment) causeCell(one row) string {
	var parts []string
	named, more := one.firstCauses(c.All)
	for i, cause := range named {
		key, place := causeText(cause)
		if key != "" && (i == 0 || key != named[i-1].Key) {
			parts = append(parts, code(key))
		}
		if cause.Origin.Source != "" {
			parts = append(parts, c.place(cause.Origin))
		} else {
			parts = append(parts, code(place))
		}
	}
	return strings.Join(lists.Filter(append(parts, more), isSet), "<br>")
}
