package change

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
)

// parents holds the IDs of today's apps that make others.
func (c *Change) parents() map[string]bool {
	ids := map[string]bool{}
	for _, app := range c.After.Apps {
		for _, declaration := range app.DeclaredBy {
			ids[declaration.Within] = true
		}
	}
	return ids
}

// rendersAlike is for a root chart that keeps the data of all environments, of which each release reads its own.
// Finding the apps has rendered both sides already.
func (c *Change) rendersAlike(ctx context.Context, p Pair) bool {
	isUnsure := func(layer target.Layer) bool {
		return layer.ChartFile != "" || layer.Unreadable != "" || len(layer.URLs()) > 0 ||
			slices.ContainsFunc(layer.Paths(), c.After.Workspace.Hides)
	}
	// A note says that something of its input is not known, and the report must show that.
	if len(p.To.Notes)+len(p.To.Chart.Defaults) > 0 || slices.ContainsFunc(p.To.Layers, isUnsure) {
		return false
	}
	before, beforeErr := c.Before.Render(ctx, *p.From)
	after, afterErr := c.After.Render(ctx, *p.To)
	return beforeErr == nil && afterErr == nil && slices.Equal(before, after)
}
