package review

import (
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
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
	Summary, Base string
	Findings      diag.List
	Accepted      diag.List
	Notes         []string
	Images        []Image
	Apps          []htmlApp
	Files         []htmlFile

	Style  template.CSS
	Script template.JS
	// Policy lets the page's own script and style run, and nothing load.
	Policy string
}

type htmlApp struct {
	App
	Outcome, Counts, FoldedTitle string
	Rows, Folded                 []row
}

type htmlFile struct {
	Name  string
	Lines []htmlLine
}

type htmlLine struct {
	SourceLine
	// AfterGap says that lines are left out above it.
	AfterGap bool
}

// HTML prints one file that loads nothing, with a search, and each cause linked to its line.
func (r Report) HTML(p *output.Page) {
	files, anchors := r.sourceFiles()
	page := htmlPage{
		Summary: r.summary(), Base: r.Base, Findings: r.Findings.Sorted(), Accepted: r.Accepted, Notes: r.Notes,
		Images: r.Images, Files: files, Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", digest(pageStyle), digest(pageScript)),
	}
	for _, app := range r.Apps {
		page.Apps = append(page.Apps, newHTMLApp(app, r.All))
	}
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"text":       visibleLines,
		"place":      output.Place,
		"acceptance": acceptance,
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

func newHTMLApp(app App, all bool) htmlApp {
	app.Findings, app.Notes = orderedFindings(app.Findings), app.allNotes()
	one := htmlApp{App: app, Outcome: app.outcome(), Counts: severityCounts(app.Findings)}
	one.Rows, one.FoldedTitle = app.shown(all)
	if !all {
		one.Folded = slices.DeleteFunc(app.rows(), func(r row) bool { return r.fold == 0 })
	}
	for _, value := range app.idleDefaults() {
		from, to := output.Sides(value.Change)
		one.Folded = append(one.Folded, row{Object: "(default)", Field: value.Key, Change: from.Text + " → " + to.Text})
	}
	return one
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
			files = append(files, htmlFile{Name: origin.Source})
		}
		file := &files[len(files)-1]
		file.Lines = append(file.Lines, line)
		previous = origin
	}
	return files, anchors
}

func visibleLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = output.Escape(line)
	}
	return strings.Join(lines, "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
