package review

import (
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

type htmlPage struct {
	Summary, Grave, Expected, Base, Help string
	// MoreFindings and Counted are folded behind their titles.
	Findings, MoreFindings, Accepted []finding
	Sections, Counted                []section
	MoreTitle, CountedTitle          string
	Notes                            []string
	Images                           []Image
	Files                            []htmlFile

	Style  template.CSS
	Script template.JS
	// Policy lets the page's own script and style run, and nothing load.
	Policy string
}

type htmlFile struct {
	Name, Address string
	Lines         []htmlLine
}

type htmlLine struct {
	SourceLine
	// AfterGap says that lines are left out above it.
	AfterGap bool
}

// HTML prints one file that loads nothing, with a search, and each cause linked to its line.
func (r Report) HTML(p *output.Page) {
	r = r.withoutLocalPaths()
	files, anchors := r.sourceFiles()
	findings := r.leadingFindings()
	page := htmlPage{
		Summary: r.summary(), Grave: r.graveOutcomes(), Expected: r.expectedOutcomes(), Base: withShortCommit(r.Base),
		Help: r.ruleHelp(findings, asIs), Accepted: r.alike(r.Accepted), Notes: r.Notes, Images: r.Images,
		Sections: r.sections(), Counted: r.countedSections(), CountedTitle: r.counted().sentence(""), Files: files,
		Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", digest(pageStyle), digest(pageScript)),
	}
	page.Findings, page.MoreFindings = r.firstOfEachRule(findings)
	page.MoreTitle = countByRule(page.MoreFindings, asIs)
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"text":       visibleLines,
		"wrap":       wrappable,
		"short":      manifest.ShortField,
		"count":      output.Count,
		"acceptance": acceptance,
		"address":    r.address,
		"place":      func(at diag.Origin) string { return withShortCommit(output.Place(at)) },
		"few":        func(names []string) string { return firstFew(names, asIs) },
		"alone":      func(f *diag.Finding) finding { return finding{Finding: f} },
		"anchor":     func(at diag.Origin) string { return anchors[at.String()] },
		"sign":       func(line string) string { return map[byte]string{'+': "add", '-': "del", '@': "hunk"}[line[0]] },
	}).Parse(pageTemplate)
	var out strings.Builder
	if err == nil {
		err = parsed.Execute(&out, page)
	}
	p.Fail(err)
	p.Markup(out.String())
}

// countedSections holds, app by app, the rows that the other formats only count.
func (r Report) countedSections() (sections []section) {
	for _, app := range r.Apps {
		if rows := lists.Filter(app.rows(), func(one row) bool { return one.fold != 0 }); rows != nil && !r.All {
			sections = append(sections, section{Apps: []string{app.ID}, body: body{Rows: lists.Map(rows, row.spelled)}})
		}
	}
	return sections
}

// namePart is a part of a name, up to where a line may end.
var namePart = regexp.MustCompile(`[^./\]@:,=_]*[./\]@:,=_]*`)

// wrappable lets a browser break a long name between its parts, so that it need not break a word.
func wrappable(text string) template.HTML {
	const short = 20
	parts := []string{visibleLines(text)}
	if utf8.RuneCountInString(text) > short {
		parts = namePart.FindAllString(parts[0], -1)
	}
	return template.HTML(strings.Join(lists.Map(parts, template.HTMLEscapeString), "<wbr>"))
}

// sourceFiles joins the lines that the apps quote, and gives each an anchor by its place.
func (r Report) sourceFiles() (files []htmlFile, anchors map[string]string) {
	texts := map[diag.Origin]string{}
	for _, app := range r.Apps {
		for _, line := range app.Sources {
			// Apps that share a file may not know the same secrets. Where they differ, neither spelling is safe.
			if known, ok := texts[line.Origin]; ok && known != line.Text {
				line.Text = secret.Mask
			}
			texts[line.Origin] = line.Text
		}
	}
	anchors = map[string]string{}
	var previous diag.Origin
	for i, origin := range slices.SortedFunc(maps.Keys(texts), byPlace) {
		anchors[origin.String()] = fmt.Sprintf("L%d", i+1)
		line := htmlLine{SourceLine: SourceLine{Origin: origin, Text: texts[origin]}}
		if origin.Source == previous.Source {
			line.AfterGap = origin.Line > previous.Line+1
		} else {
			files = append(files, htmlFile{Name: withShortCommit(origin.Source), Address: r.address(origin.At(0, 0))})
		}
		file := &files[len(files)-1]
		file.Lines = append(file.Lines, line)
		previous = origin
	}
	return files, anchors
}

func visibleLines(text string) string {
	return strings.Join(lists.Map(strings.Split(text, "\n"), output.Escape), "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
