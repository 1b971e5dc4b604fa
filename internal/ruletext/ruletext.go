// Package ruletext holds what help RULE prints. make docs joins the same text into the reference of the rules,
// so its links start from docs/reference.
package ruletext

import (
	"embed"
	"slices"
	"strings"
)

//go:embed *.md
var pages embed.FS

// Rule returns the Markdown that explains a rule, or "". That is the section of its name, or else what the tables of
// rules say about it.
func Rule(name string) string {
	var rows []string
	entries, _ := pages.ReadDir(".") // they are part of the program
	for _, entry := range entries {
		data, _ := pages.ReadFile(entry.Name())
		page := strings.ReplaceAll(string(data), "\r\n", "\n")
		if _, rest, found := strings.Cut(page, "\n## "+name+"\n"); found {
			section, _, _ := strings.Cut(rest, "\n## ")
			return strings.TrimSpace(section)
		}
		rows = append(rows, rowsOn(name, page)...)
	}
	return strings.Join(rows, "\n\n")
}

func rowsOn(name, page string) (found []string) {
	for block := range strings.SplitSeq(page, "\n\n") {
		if !strings.HasPrefix(block, "| Rule") && !strings.HasPrefix(block, "| Danger") {
			continue
		}
		rows := Table(block)
		column := slices.IndexFunc(rows[0], func(title string) bool { return title == "Finds" || title == "Means" })
		for _, cells := range rows[1:] {
			if column > 0 && column < len(cells) && strings.Contains(cells[0], "`"+name+"`") {
				found = append(found, cells[column]+".")
			}
		}
	}
	return found
}

// Table returns the cells of a Markdown table, its titles first.
func Table(block string) (rows [][]string) {
	for line := range strings.Lines(block) {
		if !strings.HasPrefix(line, "|-") {
			rows = append(rows, strings.Split(strings.Trim(line, "| \n"), " | "))
		}
	}
	return rows
}
