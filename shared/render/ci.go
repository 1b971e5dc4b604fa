package render

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"kustz-valtrace/shared/diag"
)

// fileOf returns the file that CI can show a finding in, and the place in it. An archive has no lines, and a flag no file.
func fileOf(origin diag.Origin) (diag.Origin, bool) {
	if origin.Kind != diag.File && origin.Kind != diag.Chart || strings.Contains(origin.Source, "://") || strings.HasPrefix(origin.Source, "<") {
		return origin, false
	}
	if archive, _, ok := strings.Cut(origin.Source, ".tgz!"); ok {
		return diag.InFile(archive + ".tgz"), true
	}
	origin.Source = filepath.ToSlash(filepath.Clean(origin.Source))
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
	if f.Hint != "" {
		text += "\nfix: " + f.Hint
	}
	return text
}

// GitHub prints findings as the workflow commands that GitHub Actions turns into annotations.
func (p *Printer) GitHub(findings diag.List) {
	commands := map[diag.Severity]string{diag.Error: "error", diag.Warning: "warning", diag.Info: "notice"}
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, f := range p.MaskFindings(findings) {
		properties := ""
		if at, ok := fileOf(f.Origin); ok {
			properties = "file=" + property.Replace(at.Source) + ","
			if at.Line > 0 {
				properties += fmt.Sprintf("line=%d,col=%d,", at.Line, max(1, at.Column))
			}
		}
		p.Linef(Plain, "::%s %stitle=%s::%s", commands[f.Severity], properties, property.Replace(f.Rule), data.Replace(fullText(f)))
	}
}

// The parts of SARIF 2.1.0 that findings need.
type (
	sarifLog struct {
		Version string     `json:"version"`
		Schema  string     `json:"$schema"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn,omitempty"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
)

// SARIF prints findings as a SARIF 2.1.0 log.
func (p *Printer) SARIF(tool string, rules []diag.Rule, findings diag.List) {
	levels := map[diag.Severity]string{diag.Error: "error", diag.Warning: "warning", diag.Info: "note"}
	// In a message, braces mark placeholders and [text](target) is a link.
	literal := strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver.Name = tool
	for _, rule := range rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{rule.Name, sarifText{literal.Replace(rule.Finds)}})
	}
	for _, f := range p.MaskFindings(findings) {
		result := sarifResult{RuleID: f.Rule, Level: levels[f.Severity], Message: sarifText{literal.Replace(fullText(f))}}
		if at, ok := fileOf(f.Origin); ok {
			address := url.URL{Path: at.Source}
			if filepath.IsAbs(at.Source) {
				address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(at.Source, "/")
			}
			var location sarifLocation
			location.Physical.Artifact.URI = address.String()
			location.Physical.Region.StartLine, location.Physical.Region.StartColumn = at.Line, at.Column
			result.Locations = []sarifLocation{location}
		}
		run.Results = append(run.Results, result)
	}
	JSON(p, sarifLog{Version: "2.1.0", Schema: "https://json.schemastore.org/sarif-2.1.0.json", Runs: []sarifRun{run}})
}
