package monorepo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// layout says where the folders of a render go.
type layout struct {
	// root is "" for one app, and out for the default folders.
	root, out string
	flux      bool
}

// envDir is the folder of an environment's kustomization.
func (l layout) envDir(env string) string {
	return filepath.Join(cmp.Or(l.out, filepath.Join(l.root, "rendered")), env)
}

// appDir is by default the folder that render writes when it is run in the app's own folder.
func (l layout) appDir(app *App) string {
	switch {
	case l.root == "":
		return l.envDir(app.Env)
	case l.out == "":
		return filepath.Join(app.Dir(), bundle.DefaultDir(app.Env))
	case app.Dir() == l.root:
		return filepath.Join(l.envDir(app.Env), app.Project.Spec.Name.Value)
	}
	below, _ := filepath.Rel(l.root, app.Dir()) // it was found there
	return filepath.Join(l.envDir(app.Env), below)
}

// index lays out the kustomization of one environment. It is nil where the only app's own folder serves.
func (l layout) index(ctx context.Context, env string, apps Apps) (*bundle.Bundle, error) {
	if l.out == "" && apps[0].Dir() == l.root && len(apps) == 1 && !l.flux {
		return nil, nil
	}
	// The first member keeps what several share, so that must be the one that is synced first.
	orders := apps.orders()
	slices.SortStableFunc(apps, func(a, b *App) int { return cmp.Compare(orders[a].Offset, orders[b].Offset) })
	var members []bundle.Member
	var findings diag.List
	held := map[manifest.ID]claim{}
	for _, app := range apps {
		if l.out == "" && app.Dir() == l.root {
			findings.Add(diag.Errorf(diag.InFile(app.Config), "this app's folder is where the list of all apps would go").
				Under("output", "").Fix("move the app into a folder of its own, or render with --output-dir or --apps-only"))
		}
		repeats, clashes := repeatsOf(app, held)
		findings = append(findings, clashes...)
		members = append(members, bundle.Member{Name: app.Project.Spec.Name.Value, Dir: l.appDir(app), Repeats: repeats})
	}
	findings.Add(oneCluster(apps))
	if err := findings.Err(); err != nil {
		return nil, err
	}
	if err := checkJoined(ctx, apps, members); err != nil {
		return nil, err
	}
	for i, app := range apps {
		members[i].Order = orders[app]
	}
	index, err := bundle.NewIndex(l.envDir(env), members)
	if err == nil && l.flux {
		err = l.addFlux(ctx, index, apps)
	}
	return index, err
}

// repeatsOf returns the objects of an app that are held already, and adds the others. kustomize joins the apps before
// it gives generated names their hash, so two ConfigMaps clash here that apply would keep apart.
func repeatsOf(app *App, held map[manifest.ID]claim) (repeats []manifest.Object, clashes diag.List) {
	for _, object := range app.Objects {
		id := object.ID()
		id.Name = id.Stem()
		id.Namespace = cmp.Or(id.Namespace, "default") // as kustomize compares them
		next := claim{app: app, object: object}
		earlier, taken := held[id]
		switch {
		case !taken:
			held[id] = next
		case earlier.app == app:
		case earlier.agrees(next):
			repeats = append(repeats, values.Put(object, values.Path{"metadata", "name"}, id.Name))
		default:
			clash := diag.Errorf(next.origin(), "two apps have %s, and one kustomization cannot hold both", id).
				Under(ruleObject, "").See(earlier.origin(), "the other one comes from here").
				Fix("rename one of them, or render with --apps-only and deploy each folder by itself")
			clash.Apps = []string{earlier.app.ID, app.ID}
			clashes.Add(clash)
		}
	}
	return repeats, clashes
}

// oneCluster refuses apps that name different contexts, because a kustomization goes to one cluster.
func oneCluster(apps Apps) error {
	bound := slices.DeleteFunc(slices.Clone(apps), func(app *App) bool { return app.context() == "" })
	for _, app := range bound {
		if first := bound[0]; app.context() != first.context() {
			return diag.Errorf(diag.InFile(app.Config), "%s is for the context %s and %s for %s, so no list can hold both",
				app.ID, app.context(), first.ID, first.context()).
				Under("output", "").Fix("render the apps of each cluster by themselves, or with --apps-only")
		}
	}
	return nil
}

// orphans warns of the rendered folders that this run would have written, had their app or environment not gone.
// They are never deleted, because Argo CD or Flux may still point at them.
func (l layout) orphans(s *Selection, rendered []string, written map[string]bool) diag.List {
	var findings diag.List
	for _, dir := range rendered {
		if !written[dir] && l.covers(s, dir) {
			findings.Add(diag.Warnf(diag.InFile(dir), "no app of this run renders into this folder any more").
				Under("orphaned-folder", "").Fix("delete it, once nothing deploys from it"))
		}
	}
	return findings
}

// covers reports whether a rendered folder lies where the run puts those of its environments.
func (l layout) covers(s *Selection, dir string) bool {
	if bundle.IsIndex(dir) { // any other comes from a run on a part of the repository
		return s.AllEnvs && filepath.Dir(dir) == l.envDir("") && !slices.ContainsFunc(s.Targets, func(t Target) bool {
			return t.Env == filepath.Base(dir)
		})
	}
	if l.out != "" {
		below, err := filepath.Rel(l.envDir(s.Env), dir)
		return err == nil && filepath.IsLocal(below) && (s.AllEnvs || s.Env != "")
	}
	return filepath.Base(filepath.Dir(dir)) == "rendered" && (s.AllEnvs || filepath.Base(dir) == s.Env)
}
