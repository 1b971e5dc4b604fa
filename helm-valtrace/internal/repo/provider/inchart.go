package provider

import (
	"path"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// FileInChartRule is the rule of ValuesFileInChart.
func FileInChartRule() diag.Rule {
	return diag.Rule{Name: "values-file-in-chart", Finds: "A values file that is looked for inside a remote chart"}
}

// ValuesFileInChart takes a path that is read inside a remote chart. It returns a warning if the repository has a
// file there, beside the declaration or from its root, and otherwise nil. A local chart's files are its own.
func ValuesFileInChart(w *workspace.Workspace, entry *values.Node, fix string) error {
	for _, dir := range []string{path.Dir(entry.Origin.Source), "."} {
		name := path.Join(dir, entry.Text)
		if w.Check(name) == nil && w.Exists(name) && !w.Exists(path.Join(path.Dir(name), "Chart.yaml")) {
			return diag.Warnf(entry.Origin, "this path is looked for inside the remote chart, so %s is never read", name).
				Under(FileInChartRule().Name, "").
				Fix("%s", fix)
		}
	}
	return nil
}
