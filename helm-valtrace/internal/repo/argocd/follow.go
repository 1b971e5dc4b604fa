package argocd

import (
	"context"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// follow finds the Applications in a source that is no chart.
func (m *manifestSource) follow(ctx context.Context, o *outcome) {
	s, prefix := m.source, m.prefix
	// With options, one folder gives each Application its own.
	if !isZero(s.Find("directory", "jsonnet")) || canRename(s.Find(kustomizeTool)) {
		prefix += m.name + "/"
	}
	m.notePinned(ctx)
	switch {
	case !s.isComputed() || m.findings.Err() != nil:
	case s.tool == directoryTool:
		objects, problems := m.in.DocumentsIn(ctx, slices.DeleteFunc(slices.Clone(m.files), isJsonnet), kinds...)
		m.adopt(declare(objects, m.prefix), problems, o)
		for _, name := range m.files {
			objects, problems := m.evaluations[name].applications()
			m.adopt(declare(objects, prefix), problems, o)
		}
	default:
		b := m.buildDeployed(ctx, s.dir, s.Find(kustomizeTool))
		m.built = b.whole
		m.adopt(b.declarations(s.dir, prefix), b.problems, o)
	}
}

// applications returns those that Jsonnet has made. Its failure counts only if it may hide some.
func (e evaluation) applications() (objects []*values.Node, problems diag.List) {
	if slices.ContainsFunc(e.files, func(file *source.File) bool { return strings.Contains(file.Text(), group) }) {
		problems.Add(e.err)
	}
	isOurs := func(object *values.Node) bool { return slices.Contains(kinds, provider.KindOf(object)) }
	return lists.Filter(e.objects, isOurs), problems
}

func declare(objects []*values.Node, prefix string) []declaration {
	all := make([]declaration, len(objects))
	for i, object := range objects {
		all[i] = declaration{object: object, prefix: prefix}
	}
	return all
}

func (a *application) adopt(children []declaration, problems diag.List, o *outcome) {
	o.problems = append(o.problems, problems...)
	if len(children) > 0 && len(a.ancestors) == maxGenerations {
		o.problems.Add(diag.Errorf(a.object.Origin, "apps of apps pass the limit of %d levels", maxGenerations).
			Under("limit", "").
			Fix("look for a chart that generates an Application of itself"))
		return
	}
	ancestors := slices.Concat(a.ancestors, []string{a.name})
	for _, child := range children {
		a.deployed.Store(child.object, true)
		// One that deploys itself has been found already.
		isAncestor := slices.Contains(ancestors, child.object.TextAt("metadata", "name"))
		if !isAncestor || provider.KindOf(child.object) == setKind {
			child.ancestors, child.root, child.pins = ancestors, a.root, a.pins
			o.children = append(o.children, child)
		}
	}
}
