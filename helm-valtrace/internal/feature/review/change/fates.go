package change

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kube/deploy"
)

// Foresee gives each pair its Fate, and marks as touched those that it disturbs. The arguments are NewFleet's.
func (c *Change) Foresee(sweeps map[string][]deploy.Sweep, refusals map[*deploy.App]deploy.Reason) {
	pairs := slices.Collect(c.all())
	sides := make([]deploy.Sides, len(pairs))
	for i, p := range pairs {
		sides[i] = deploy.Sides{From: deploymentOf(p.From), To: deploymentOf(p.To)}
	}
	fleet := deploy.NewFleet(sides, sweeps, refusals, c.InBase)
	for i, p := range pairs {
		p.Fate = fleet.Fate(sides[i])
		if p.readsPastItsParent() {
			p.Fate.Hold = deploy.Reason{}
		}
		p.IsTouched = p.IsTouched || p.Fate.Teardown.IsSet() || p.Fate.Moved.IsSet() || p.Resumes()
	}
}

// readsPastItsParent spots an Application whose own change waits for its parent, while it deploys changed files.
func (p Pair) readsPastItsParent() bool {
	old, now := p.Fate.Old, p.Fate.New
	isSame := p.From != nil && p.To != nil && now.Tool == deploy.ArgoCD && old.Object.ID() == now.Object.ID()
	isSource := func(name string) bool { return name != p.To.Origin.Source && name != p.From.Origin.Source }
	return isSame && !now.Suspended.IsSet() && !now.Blocked.IsSet() && slices.ContainsFunc(p.Files, isSource)
}

// Resumes reports whether the change ends the app's suspension.
func (p Pair) Resumes() bool { return p.Fate.Old.Suspended.IsSet() && !p.Fate.New.Suspended.IsSet() }

// deploymentOf makes do with the tool of an app whose provider says no more. helmfile deploys a release through Helm.
func deploymentOf(t *target.Target) *deploy.App {
	switch {
	case t == nil:
		return nil
	case t.Deploy != nil:
		return t.Deploy
	}
	app := &deploy.App{Home: t.Tool + " " + t.Cluster}
	switch tool := deploy.Tool(t.Tool); {
	case t.IsRelease() && !t.Templated:
		app.Tool = deploy.Helm
	case tool == deploy.Flux || tool == deploy.ArgoCD || tool == deploy.Kustz:
		app.Tool = tool
	}
	return app
}
