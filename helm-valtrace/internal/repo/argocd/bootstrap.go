package argocd

import (
	"cmp"
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/plain"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// generatedByPlainReleases covers an app of apps that is created by hand, and so is listed in .valtrace.yaml.
func (f *finder) generatedByPlainReleases(ctx context.Context) (children []declaration, problems diag.List) {
	releases, _ := plain.Provider().Find(ctx, f.in) // its own run reports the problems
	made := make([]outcome, len(releases))
	// Package discover reports a cancelled context.
	_ = workers.Each(ctx, releases, func(i int, t target.Target) {
		t.ID = cmp.Or(t.ID, t.Name)
		made[i].children, made[i].problems = f.generatedBy(ctx, t)
		made[i].children, _ = f.handOver(ctx, made[i].children, t.ID)
	})
	for _, one := range made {
		children, problems = append(children, one.children...), append(problems, one.problems...)
	}
	return children, problems
}

// withoutTakenOver drops each listed release that has made an Application of itself, which has its ID now.
func withoutTakenOver(_ context.Context, _ *provider.Input, all []target.Target) []target.Target {
	var charts [][2]string
	for _, t := range all {
		if t.Tool == toolName && t.Chart.Local {
			charts = append(charts, [2]string{t.ID, workspace.Unpinned(t.Chart.Reference)})
		}
	}
	return slices.DeleteFunc(all, func(t target.Target) bool {
		return t.Tool == plain.Provider().Name && slices.Contains(charts, [2]string{t.ID, t.Chart.Reference})
	})
}

// handOver takes what somebody has applied by hand. Where one of those Applications manages itself, Argo CD makes
// the others anew from that one's values, so they are left to it. It gets the ID id, unless that is "".
func (f *finder) handOver(ctx context.Context, applied []declaration, id string) (kept []declaration, isHanded bool) {
	for i, d := range applied {
		made := f.madeWithItself(ctx, d)
		if made == nil {
			continue
		}
		d.ownID = cmp.Or(id, d.object.TextAt("metadata", "name"))
		d.parent = d.ownID // it deploys its own declaration
		rest := slices.Delete(slices.Clone(applied), i, i+1)
		isRemade := func(other declaration) bool { return slices.ContainsFunc(made, other.isNamedAs) }
		return append(slices.DeleteFunc(rest, isRemade), d), true
	}
	return applied, false
}

// madeWithItself returns all that an Application's chart makes, if that includes the Application.
func (f *finder) madeWithItself(ctx context.Context, d declaration) []declaration {
	if !slices.ContainsFunc(f.foldersOf(d), f.makesApplications) || f.in.Render == nil {
		return nil
	}
	f.prepare(ctx)
	a := &application{finder: f, declaration: d, name: d.object.TextAt("metadata", "name")}
	a.refs = map[string]*values.Node{}
	nodes, _ := a.sources() // visiting it reports what is wrong
	for _, node := range nodes {
		s, err := a.classify(node)
		if err != nil || s.tool != helmTool || s.dir == "" || !f.makesApplications(s.dir) {
			continue
		}
		t := a.resolved(a.release(s))
		t.ID, t.Tool = a.name, toolName
		if made, _, _ := f.render(ctx, t); slices.ContainsFunc(made, d.isNamedAs) {
			return made
		}
	}
	return nil
}

// isNamedAs reports whether two declarations are one object for Argo CD. A missing namespace stands for any.
func (d declaration) isNamedAs(other declaration) bool {
	own, others := d.object.Find("metadata"), other.object.Find("metadata")
	here, there := own.TextAt("namespace"), others.TextAt("namespace")
	return provider.KindOf(d.object) == provider.KindOf(other.object) && own.TextAt("name") == others.TextAt("name") &&
		(here == there || here == "" || there == "")
}
