package output

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// excerptWidth is how much of a long line is shown on each side of the caret.
const excerptWidth = 100

// findingHang starts the line in which a finding's sentence goes on.
const findingHang = "    "

// FindingsFormat prints findings as errors and warnings are printed.
func FindingsFormat() Format[diag.List] {
	return Format[diag.List]{Name: "text", Print: func(findings diag.List, p *Page) { p.Findings(findings) }}
}

// Findings prints each finding as its place, what is wrong, the source line with a caret, and the fix.
func (p *Page) Findings(findings diag.List) {
	for rest := findings.Sorted(); len(rest) > 0; {
		f, count := rest[0], 1
		for count < len(rest) && isSameInfo(f, rest[count]) {
			count++
		}
		message := f.Message
		if count > maxAlike {
			message += fmt.Sprintf(" (and %d more like it at this line)", count-1)
		} else {
			count = 1
		}
		p.paragraph(headline(f, f.Severity != diag.Error || f.Origin.Source == ""), message)
		p.details(f, "")
		rest = rest[count:]
	}
}

// maxAlike is how many notes about one line are each printed. A template may get one for each of its clusters.
const maxAlike = 2

func isSameInfo(a, b *diag.Finding) bool {
	areInfos := a.Severity == diag.Info && b.Severity == diag.Info
	return areInfos && a.Origin.Line > 0 && a.Origin == b.Origin && a.Rule == b.Rule && a.Hint == b.Hint
}

// Lint prints a linter's findings with their rules. The informational ones come last, one line each.
func (p *Page) Lint(findings diag.List) {
	infos, urgent := lists.Partition(findings.Sorted(), func(f *diag.Finding) bool { return f.Severity == diag.Info })
	for _, f := range urgent {
		p.Finding(f)
		p.Blank()
	}
	for _, f := range infos {
		p.Finding(f)
	}
	if len(infos) > 0 {
		p.Blank()
	}
}

// Tally is "1 error, 2 warnings".
func Tally(findings diag.List) string {
	return Count(findings.Count(diag.Error), "error") + ", " + Count(findings.Count(diag.Warning), "warning")
}

// Finding prints a finding with its rule. An informational one takes one line.
func (p *Page) Finding(f *diag.Finding) { p.FindingAlsoAt(f, "") }

// FindingAlsoAt prints a finding that stands for those at some other places too.
func (p *Page) FindingAlsoAt(f *diag.Finding, places string) {
	var rule []Cell
	if f.Rule != "" {
		rule = []Cell{{Text: " [" + f.Rule + "]", Style: Faint}}
	}
	p.paragraph(headline(f, true), f.Message, rule...)
	if f.Severity != diag.Info || places != "" {
		p.details(f, places)
	}
}

func severityStyle(severity diag.Severity) Style {
	return map[diag.Severity]Style{diag.Error: Red, diag.Warning: Yellow, diag.Info: Cyan}[severity]
}

func headline(f *diag.Finding, withSeverity bool) []Cell {
	var head []Cell
	if f.Origin.Source != "" {
		head = append(head, Cell{Text: f.Origin.Position() + ": ", Style: Bold})
	}
	if withSeverity {
		head = append(head, Cell{Text: string(f.Severity) + ": ", Style: severityStyle(f.Severity)})
	}
	return head
}

func (p *Page) details(f *diag.Finding, alsoAt string) {
	p.excerpt(f)
	for _, related := range f.Related {
		p.paragraph([]Cell{{Text: "  " + related.Origin.Position() + ": "}}, related.Message)
	}
	if alsoAt != "" {
		p.Prose(findingHang, Cell{Text: "  also at: " + alsoAt, Style: Faint})
	}
	if len(f.Apps) > 0 {
		p.Prose(findingHang, Cell{Text: "  " + appList(f.Apps), Style: Faint})
	}
	if f.Hint != "" {
		p.paragraph([]Cell{{Text: "  fix: ", Style: Green}}, f.Hint)
	}
}

// appList names the first few apps of a finding. JSON has them all.
func appList(apps []string) string {
	const named = 5
	if len(apps) <= named {
		return "in: " + strings.Join(apps, ", ")
	}
	return "in: " + strings.Join(apps[:named-1], ", ") + " and " + Count(len(apps)-named+1, "more app")
}

// paragraph prints a message between a head and a tail. It indents the later lines of the message,
// so that none can pose as a finding of its own.
func (p *Page) paragraph(head []Cell, message string, tail ...Cell) {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for i, line := range lines {
		rest := strings.TrimLeft(line, "\t") // libraries indent their messages with tabs
		cells := slices.Concat(head, []Cell{{Text: strings.Repeat("  ", len(line)-len(rest)) + visible(rest)}})
		if i == len(lines)-1 {
			cells = append(cells, tail...)
		}
		if i == 0 {
			p.Prose(findingHang, cells...)
		} else {
			p.Line(cells...) // it may be YAML to paste
		}
		head = []Cell{{Text: "  | "}}
	}
}

func (p *Page) excerpt(f *diag.Finding) {
	if f.Excerpt == nil {
		return
	}
	at := f.Origin
	style := severityStyle(f.Severity)
	before, after := f.Excerpt.Before, f.Excerpt.After
	number := strconv.Itoa(at.Line)
	left, room := excerptWidth, 2*excerptWidth+1
	if p.width > 0 {
		room = max(minFolded, p.width-len("  "+number+" | "))
		left = min(left, max(room/2, room-1-runewidth.StringWidth(after)))
	}
	if runes := []rune(before); len(runes) > left {
		before = "…" + string(runes[len(runes)-left:])
	}
	before = visible(before)
	after = runewidth.Truncate(visible(after), max(1, min(excerptWidth, room-runewidth.StringWidth(before))), "…")
	p.write("  " + p.paint(Faint, number+" |") + " " + before + after + "\n")
	if at.Column > 0 {
		margin := p.paint(Faint, strings.Repeat(" ", len(number))+" |")
		p.write("  " + margin + " " + strings.Repeat(" ", runewidth.StringWidth(before)) + p.paint(style, "^") + "\n")
	}
}

// visible also spells out a no-break space, which looks like a space and is none to YAML.
func visible(text string) string { return strings.ReplaceAll(Escape(text), "\u00a0", `\u00a0`) }
