package change

import (
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/remote"
	"kustz-valtrace/shared/workspace"
)

// trustOnly keeps today's side to the addresses and local files that the base names. A change may be a stranger's,
// who could otherwise have a private chart, a key or an internal server's answer printed in the report.
func (c *Change) trustOnly(baseApps func() []target.Target) {
	if c.sides == nil {
		return
	}
	before := c.Before.Workspace
	known := sync.OnceValue(func() map[string]bool {
		addresses := map[string]bool{}
		for _, app := range baseApps() {
			addChart(addresses, before, app.Chart)
			for _, layer := range slices.Concat(app.Chart.Defaults, app.Layers) {
				for _, name := range slices.Concat(layer.URLs(), layer.Paths()) {
					addresses[name] = true
				}
			}
		}
		return addresses
	})
	after := c.After.Workspace
	c.After.Trusts = func(address string) bool {
		// The change may have made a link of a file that the base names.
		old, _ := before.Resolve(address) // a URL leads to the same name on both sides
		now, _ := after.Resolve(address)
		return known()[address] && (old == now || !after.IsPrivate(address))
	}
}

// fetchOnDemand is trustOnly for remote bases. It also keeps both sides from fetching what the change does not reach.
func (c *Change) fetchOnDemand(base, today *repository.Repository) *kustomize.Demand {
	cache := &remote.Cache{Dir: today.Remotes.Cache.Dir, Offline: c.Before.Offline}
	demand := kustomize.NewDemand(cache, c.Before.Workspace)
	if c.sides != nil {
		base.Remotes, today.Remotes = demand.Before, demand.After
		demand.Reaches = func(dir string) bool { return len(c.changedIn(provider.Literal(dir))) > 0 }
	}
	return demand
}

// mayFeedRemoteApps spots a changed file that an app in a remote base may read: a local chart's, or no known app's.
func (c *Change) mayFeedRemoteApps() bool {
	unread := c.changedConfiguration()
	for _, p := range c.pair(c.before.Apps, c.after.Apps) {
		if app := p.Target(); app.IsRelease() && app.Chart.Local && len(c.readChart(app.Chart).changed) > 0 {
			return true
		}
		c.weighPair(&p)
		unread = slices.DeleteFunc(unread, func(name string) bool { return slices.Contains(p.Files, name) })
	}
	return len(unread) > 0
}

func addChart(addresses map[string]bool, w *workspace.Workspace, chart target.Chart) {
	if addresses[chart.Address()] {
		return
	}
	addresses[chart.Address()] = true
	if chart.Local {
		for _, d := range dependenciesOf(w, chart.Reference) {
			addChart(addresses, w, session.DependencyChart(chart.Reference, &d))
		}
	}
}
