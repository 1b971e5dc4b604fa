package monorepo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// This file says needs in the words of Argo CD and of Flux.

// waveStep leaves room for the waves within an app, so that a new job moves no other app.
const waveStep = 1000

// orders puts all the waves of each app after all those of the apps that it needs.
func (apps Apps) orders() map[*App]bundle.Order {
	orders := map[*App]bundle.Order{}
	for _, app := range apps.Ordered() {
		order := bundle.Order{IsNeeded: len(apps.needing(app)) > 0, Objects: app.Objects}
		for _, n := range app.needs {
			gap := orders[n.app].Offset + slices.Max(wavesOf(n.app)) - slices.Min(wavesOf(app))
			order.Offset = max(order.Offset, (gap/waveStep+1)*waveStep)
		}
		orders[app] = order
	}
	return orders
}

func wavesOf(app *App) []int { return append(lists.Map(app.Objects, waves.Of), 0) }

// addFlux gives an index its Flux Kustomizations.
func (l layout) addFlux(ctx context.Context, index *bundle.Bundle, apps Apps) error {
	top, _ := workspace.GitRoot(ctx, l.root)
	top = cmp.Or(top, ".")
	var findings diag.List
	var members []bundle.FluxApp
	holders := map[manifest.ID]int{}
	for i, app := range apps {
		member := bundle.FluxApp{Name: app.fluxName(), Dir: l.appDir(app), Encrypted: app.Project.Inputs.Encrypted != nil}
		findings = append(findings, app.own(checkFlux(app, member, members, top))...)
		member.DependsOn = lists.Map(app.needs, func(n need) string { return n.app.fluxName() })
		for _, object := range app.Objects {
			id := object.ID()
			first, isHeld := holders[id]
			if !isHeld {
				holders[id] = i
				continue
			}
			member.Repeats = append(member.Repeats, id)
			members[first].Shared = lists.AppendNew(members[first].Shared, id)
		}
		members = append(members, member)
	}
	if err := findings.Err(); err != nil {
		return err
	}
	return index.AddFlux(top, members)
}

// fluxName depends on no other app, because Flux deletes the objects of a Kustomization that is renamed.
func (a *App) fluxName() string {
	parts := []string{a.name(), a.Spec.Namespace.Value, a.Env}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}

func checkFlux(app *App, member bundle.FluxApp, earlier []bundle.FluxApp, top string) error {
	isNamesake := func(other bundle.FluxApp) bool { return other.Name == member.Name }
	top, _ = filepath.Abs(top)
	dir, _ := filepath.Abs(member.Dir)
	switch below, _ := filepath.Rel(top, dir); {
	case len(member.Name) > content.LabelValueMaxLength || slices.ContainsFunc(earlier, isNamesake):
		return app.Spec.Name.Errorf("output", "a Flux Kustomization cannot be named %s", member.Name).
			Fix("the name must be its own, within %d characters; rename the app", content.LabelValueMaxLength)
	case !filepath.IsLocal(below):
		return diag.Errorf(diag.InFile(member.Dir), "this folder is outside the repository, where Flux cannot read it").
			Under("output", "").Fix("render into the repository")
	}
	return nil
}
