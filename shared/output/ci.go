package output

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"kustz-valtrace/shared/diag"
)

// decrypted matches the name of a file that came through helm-secrets.
var decrypted = regexp.MustCompile(`^secrets(?:\+[a-z]+-import[a-z-]*)?://(.+?)(?:#\d+)?$`)

// fileOf returns the file that CI can show a finding in, and the place in it. A flag, a pipe or a download has no file.
// The lines of an archive or of decrypted text are not those of the file.
func fileOf(origin diag.Origin) (diag.Origin, bool) {
	if origin.Kind != diag.File && origin.Kind != diag.Chart {
		return origin, false
	}
	if match := decrypted.FindStringSubmatch(origin.Source); match != nil {
		origin = diag.InFile(match[1])
	}
	if archive, _, ok := strings.Cut(origin.Source, "!"); ok && origin.Kind == diag.Chart {
		if !strings.HasSuffix(archive, ".tgz") && !strings.HasSuffix(archive, ".tar.gz") {
			return origin, false
		}
		origin = diag.InFile(archive)
	}
	name := origin.Source
	if name == "" || strings.Contains(name, "://") || strings.HasPrefix(name, "<") || strings.HasPrefix(name, "/dev/") {
		return origin, false
	}
	origin.Source = filepath.ToSlash(filepath.Clean(name))
	return origin, true
}

// fullText holds all of a finding, for the formats that have one message.
func fullText(f *diag.Finding) string {
	text := f.Message
	if place, ok := fileOf(f.Origin); f.Origin.Source != "" && (!ok || place.Line != f.Origin.Line) {
		text = f.Origin.String() + ": " + text
	}
	for _, related := range f.Related {
		text += "\n" + related.Origin.String() + ": " + related.Message
	}
	if len(f.Apps) > 0 {
		text += "\n" + appList(f.Apps)
	}
	if f.Hint != "" {
		text += "\nfix: " + f.Hint
	}
	return text
}

// annotationLimit is how many annotations of each severity GitHub keeps for one step. It drops the rest without a word.
const annotationLimit = 10

// GitHub prints findings as the workflow commands that GitHub Actions turns into annotations, and as text those that
// go beyond its limit.
func (p *Page) GitHub(findings diag.List) {
	for _, f := range p.Annotations(findings) {
		p.Finding(f)
	}
}

// Annotations prints the first findings of each severity, and one that counts the rest. It returns those.
func (p *Page) Annotations(findings diag.List) (rest diag.List) {
	isDistinct, totals := map[*diag.Finding]bool{}, map[diag.Severity]int{}
	for _, f := range findings.Sorted() {
		isDistinct[f] = true
		totals[f.Severity]++
	}
	var shown diag.List
	for _, f := range findings {
		switch {
		case !isDistinct[f]:
		case shown.Count(f.Severity) < annotationLimit-1 || totals[f.Severity] <= annotationLimit:
			shown = append(shown, f)
		default:
			rest = append(rest, f)
		}
		delete(isDistinct, f)
	}
	p.annotate(shown)
	for _, severity := range []diag.Severity{diag.Error, diag.Warning, diag.Info} {
		if n := rest.Count(severity); n > 0 {
			message := fmt.Sprintf("GitHub shows only %d annotations of a kind, so %d more are in the log.", annotationLimit, n)
			p.annotate(diag.List{{Rule: "more", Severity: severity, Message: message}})
		}
	}
	return rest
}

func (p *Page) annotate(findings diag.List) {
	commands := map[diag.Severity]string{diag.Error: "error", diag.Warning: "warning", diag.Info: "notice"}
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, f := range findings.Sorted() {
		properties := ""
		if at, ok := fileOf(f.Origin); ok {
			properties = "file=" + property.Replace(at.Source) + ","
			if at.Line > 0 {
				properties += fmt.Sprintf("line=%d,col=%d,", at.Line, max(1, at.Column))
			}
		}
		properties += "title=" + property.Replace(f.Rule)
		command := commands[f.Severity] + " " + properties + "::" + data.Replace(fullText(f))
		p.writeRaw("::" + Defuse(Escape(command)) + "\n")
	}
}
