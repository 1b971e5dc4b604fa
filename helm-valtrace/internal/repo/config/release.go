package config

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// release reads one release of a team that runs helm upgrade itself.
func (d *decoder) release(node *values.Node) target.Target {
	t := target.Target{Origin: node.Origin}
	var files, set, setString []target.Layer
	d.object(node, fields{
		"id":        func(n *values.Node) { t.ID = d.text(n) },
		"name":      func(n *values.Node) { t.Name = d.text(n) },
		"namespace": func(n *values.Node) { t.Namespace = d.text(n) },
		"chart":     func(n *values.Node) { d.chart(n, node.TextAt("repo") != "", &t.Chart) },
		"repo":      func(n *values.Node) { t.Chart.RepoURL = d.url(n, "https", "http") },
		"version":   func(n *values.Node) { t.Chart.Version, t.Chart.VersionField = d.text(n), n },
		"values":    func(n *values.Node) { files = each(n, d.valuesFile) },
		"set":       func(n *values.Node) { set = each(n, d.assignment(diag.Set)) },
		"setString": func(n *values.Node) { setString = each(n, d.assignment(diag.SetString)) },
	})
	for _, required := range []string{"name", "chart"} {
		field := node.Find(required)
		if node.Kind == values.Map && (field == nil || field.Kind <= values.Scalar && node.TextAt(required) == "") {
			d.fail(node, "this release has no %s", required).Fix("add the field %s", required)
		}
	}
	t.Layers = slices.Concat(files, set, setString)
	return t
}

// chart reads a reference as Helm does, for which a path that exists comes before a chart in a repository.
func (d *decoder) chart(node *values.Node, hasRepo bool, chart *target.Chart) {
	chart.Origin = node.Origin
	if strings.Contains(node.Text, "://") {
		chart.Reference = d.url(node, "oci", "https", "http")
		return
	}
	before := len(d.problems)
	chart.Reference = d.path(node)
	if len(d.problems) == before && !hasRepo {
		chart.Local = strings.HasPrefix(node.Text, ".") || d.workspace.Exists(chart.Reference)
	}
}

func (d *decoder) valuesFile(node *values.Node) target.Layer {
	layer := target.Layer{Kind: diag.File, Origin: node.Origin}
	if strings.Contains(node.Text, ":") {
		layer.File = d.url(node, "https", "http")
		layer.Name = target.URLName(layer.File)
		return layer
	}
	layer.File = d.path(node)
	layer.Name = layer.File
	return layer
}

func (d *decoder) assignment(kind diag.Kind) func(*values.Node) target.Layer {
	return func(node *values.Node) target.Layer {
		key, _, found := strings.Cut(node.Text, "=")
		if !found {
			d.fail(node, "this should be KEY=VALUE, as after --%s", kind).Fix("write a line such as - image.tag=1.2")
		}
		return target.Layer{Kind: kind, Name: string(kind) + " " + key, Origin: node.Origin, Assignment: node.Text}
	}
}
