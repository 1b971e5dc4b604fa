package probe

import (
	"regexp"
	"strconv"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/shared/diag"
)

// RuleRender marks a chart that Helm cannot render with the given values.
const RuleRender = "render"

func renderFailure(t *provenance.Trace, err error) error {
	folders := map[string]string{t.Chart.Metadata.Name: t.Chart.Prefix}
	for _, sub := range t.Subcharts {
		folders[t.Chart.Metadata.Name+"/charts/"+strings.Join(sub.Path, "/charts/")] = sub.Chart.Prefix
	}
	return diag.Errorf(failedTemplate(err.Error(), folders), "the chart does not render: %v", err).
		Under(RuleRender, "").Fix("helm template fails too; trace and lint work without rendering")
}

var templatePlace = regexp.MustCompile(`([^\s("]+?)/(templates/[^:)"\n]+)(?::(\d+))?`)

// failedTemplate finds the first template that Helm's error names; Helm gives its place in no other form.
// folders maps each chart's name in such errors, as in app/charts/alias, to the prefix of its files.
func failedTemplate(message string, folders map[string]string) diag.Origin {
	for _, match := range templatePlace.FindAllStringSubmatch(message, -1) {
		if prefix, ok := folders[match[1]]; ok {
			line, _ := strconv.Atoi(match[3]) // there is none for output that is not YAML
			return diag.Origin{Kind: diag.Chart, Source: prefix + match[2], Line: line}
		}
	}
	return diag.Origin{}
}
