package output

import (
	"net/url"
	"path/filepath"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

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
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// SARIF prints findings as a SARIF 2.1.0 log. GitHub refuses a log in which one result has no file, so a finding
// about a flag or a download is shown at the first of the fallbacks that is a file.
func (p *Page) SARIF(tool string, rules []diag.Rule, findings diag.List, fallbacks ...diag.Origin) {
	levels := map[diag.Severity]string{diag.Error: "error", diag.Warning: "warning", diag.Info: "note"}
	// In a message, braces mark placeholders and [text](target) is a link.
	literal := strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver.Name = tool
	run.Tool.Driver.Rules = lists.Map(rules, func(rule diag.Rule) sarifRule {
		return sarifRule{rule.Name, sarifText{literal.Replace(rule.Finds)}}
	})
	for _, f := range findings.Sorted() {
		result := sarifResult{RuleID: f.Rule, Level: levels[f.Severity], Message: sarifText{literal.Replace(fullText(f))}}
		result.Locations = []sarifLocation{locationOf(append([]diag.Origin{f.Origin}, fallbacks...))}
		run.Results = append(run.Results, result)
	}
	const schema = "https://json.schemastore.org/sarif-2.1.0.json"
	PrintJSON(sarifLog{Version: "2.1.0", Schema: schema, Runs: []sarifRun{run}}, p)
}

// noFile stands in for a path when no input at all is a file.
const noFile = "command-line"

func locationOf(origins []diag.Origin) sarifLocation {
	at := diag.InFile(noFile)
	for _, origin := range origins {
		if file, ok := fileOf(origin); ok {
			at = file
			break
		}
	}
	address := url.URL{Path: at.Source}
	if filepath.IsAbs(at.Source) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(at.Source, "/")
	}
	var location sarifLocation
	location.Physical.Artifact.URI = address.String()
	location.Physical.Region.StartLine = max(1, at.Line)
	location.Physical.Region.StartColumn = at.Column
	return location
}
