package argocd

import (
	"cmp"
	"context"
	"path"

	"k8s.io/apimachinery/pkg/util/validation"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// application is one Application.
type application struct {
	*finder
	declaration
	name string
	// refs holds the sources that others take files from, each under its $name.
	refs map[string]*values.Node
}

func (f *finder) application(ctx context.Context, d declaration) outcome {
	a := &application{finder: f, declaration: d, refs: map[string]*values.Node{}}
	a.name = cmp.Or(d.object.TextAt("metadata", "name"), d.object.TextAt("metadata", "generateName"))
	nodes, err := a.sources()
	if err != nil {
		return outcome{problems: diag.From(err)}
	}
	var o outcome
	if name := nameOf(d.object); name != "" && !isOpen(name) && len(validation.IsDNS1123Subdomain(name)) > 0 {
		o.problems.Add(invalid(d.object.Find("metadata", "name"), "Kubernetes refuses %s as a name", name).
			Fix("use only lower-case letters, digits, - and .; an ApplicationSet has normalize and basenameNormalized"))
	}
	var charts []appSource
	var others []manifestSource
	for _, node := range nodes {
		s, err := a.classify(node)
		a.leaveSource(s)
		switch {
		case err != nil:
			o.problems.Add(err)
			a.leaveFailed(s)
		case s.tool == helmTool:
			charts = append(charts, s)
		case !s.onlyLends():
			o.problems = append(o.problems, s.findings...)
			others = append(others, a.manifestSource(ctx, s))
			others[len(others)-1].follow(ctx, &o)
		}
	}
	for i, id := range a.ids(charts) {
		t := a.release(charts[i])
		t.ID, t.Secrets = id, append(t.Secrets, d.secrets...)
		if t = a.resolved(t); t.Err != nil {
			a.leaveFailed(charts[i])
		}
		children, problems := a.generatedBy(ctx, t)
		a.adopt(children, problems, &o)
		o.targets = append(o.targets, t)
	}
	if id := a.id(); len(others) > 0 {
		if len(charts) > 0 {
			id += "/manifests"
		}
		o.targets = append(o.targets, a.resolved(a.manifests(id, others)))
	}
	for i := range o.targets {
		o.targets[i].Cluster, o.targets[i].DeclaredBy = a.cluster(), a.declaredBy()
		o.targets[i].Parameters, o.targets[i].Pins = a.parameterNodes(), a.pins
		for _, pin := range a.pins {
			o.targets[i].Notes = append(o.targets[i].Notes, pin.Notes()...)
		}
	}
	return o
}

// sources returns the sources that count, and notes those that have a ref.
func (a *application) sources() ([]*values.Node, error) {
	spec := a.object.Find("spec")
	if list := spec.Find("sources"); list != nil && list.Kind != values.List && list.Kind != values.Null {
		return nil, invalid(list, "sources should be a list, and is %s", list.Kind).Fix("start each source with a dash")
	}
	nodes := spec.ItemsAt("sources")
	if dry := spec.Find("sourceHydrator", "drySource"); dry != nil {
		nodes = []*values.Node{dry}
	} else if single := spec.Find("source"); len(nodes) == 0 && single != nil {
		nodes = []*values.Node{single}
	}
	switch {
	case a.name == "":
		return nil, invalid(a.object, "this Application has no name").Fix("add metadata.name")
	case len(nodes) == 0:
		return nil, invalid(a.object, "this Application has no source").Fix("add spec.source or spec.sources")
	}
	for _, node := range nodes {
		ref := node.TextAt("ref")
		if earlier := a.refs["$"+ref]; earlier != nil {
			return nil, invalid(node.Find("ref"), "two sources have this ref").
				See(earlier.Find("ref").Origin, "first given here").
				Fix("rename one of them")
		}
		if ref != "" {
			a.refs["$"+ref] = node
		}
	}
	return nodes, nil
}

func (a *application) id() string { return cmp.Or(a.ownID, a.prefix+a.name) }

// ids names each chart's release after the Application, and after its source too if there are several.
func (a *application) ids(charts []appSource) []string {
	if len(charts) == 1 {
		return []string{a.id()}
	}
	ids := make([]string, len(charts))
	for i, s := range charts {
		location := path.Join(s.TextAt("repoURL"), s.TextAt("path"), s.TextAt("chart"))
		name := cmp.Or(s.TextAt("name"), s.TextAt("helm", "releaseName"), path.Base(location))
		ids[i] = a.id() + "/" + name
	}
	return ids
}

// resolved moves a target's origins out of templates' output, into real files.
func (f *finder) resolved(t target.Target) target.Target {
	t.Origin, t.Chart.Origin = f.places.Resolve(t.Origin), f.places.Resolve(t.Chart.Origin)
	for i := range t.Layers {
		layer := &t.Layers[i]
		layer.Origin = f.places.Resolve(layer.Origin)
		if layer.Values != nil {
			layer.Values = values.WithOrigins(layer.Values, f.places.Resolve)
		}
	}
	if t.After.Options != nil {
		t.After.Options = values.WithOrigins(t.After.Options, f.places.Resolve)
	}
	if t.Chart.VersionField != nil {
		t.Chart.VersionField = values.WithOrigins(t.Chart.VersionField, f.places.Resolve)
	}
	t.Findings = f.places.ResolveFindings(t.Findings)
	t.Err = f.places.ResolveFindings(diag.From(t.Err)).Err()
	return t
}

// parameterNodes returns the inputs of a set's generators at their lines in real files.
func (a *application) parameterNodes() *values.Node {
	if a.inputs == nil {
		return nil
	}
	return values.WithOrigins(&values.Node{Kind: values.List, Items: a.inputs}, a.places.Resolve)
}
