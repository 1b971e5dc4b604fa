package provenance

import (
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
)

// Template is a file of a chart that Helm renders.
type Template struct {
	// Chart is nil if no chart has the file. Subchart is nil for the root chart too.
	Chart    *engine.Chart
	Subchart *Subchart
	// Name is its path inside the chart.
	Name string
}

// Template finds the template that Helm names as in app/charts/alias/templates/a.yaml, or a file of crds/.
func (t *Trace) Template(file string) Template {
	root := t.Chart.Metadata.Name
	inChart := func(prefix string) (string, bool) {
		name, ok := strings.CutPrefix(file, prefix+"/")
		return name, ok && (strings.HasPrefix(name, "templates/") || strings.HasPrefix(name, "crds/"))
	}
	if name, ok := inChart(root); ok {
		return Template{Chart: t.Chart.Chart, Name: name}
	}
	for _, sub := range t.Subcharts {
		if name, ok := inChart(root + "/charts/" + strings.Join(sub.Path, "/charts/")); ok {
			return Template{Chart: sub.Chart, Subchart: sub, Name: name}
		}
	}
	return Template{Name: file}
}

// Origin is the file as the user would open it.
func (t Template) Origin() diag.Origin {
	if t.Chart == nil {
		return diag.Origin{Kind: diag.Chart, Source: t.Name}
	}
	return t.Chart.Origin(t.Name)
}

// Text is the template's source, or "".
func (t Template) Text() string {
	if t.Chart == nil {
		return ""
	}
	return string(t.Chart.File(t.Name))
}
