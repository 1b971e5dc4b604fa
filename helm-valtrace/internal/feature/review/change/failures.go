package change

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
)

// FailedAbove returns, for each side, an app that does not build there, and from whose objects the other side makes
// this one. What that side has of this app, or lacks, then tells nothing. Each result may be nil.
func (c *Change) FailedAbove(p Pair) (before, after *target.Target) {
	from := func(p *Pair) *target.Target { return p.From }
	to := func(p *Pair) *target.Target { return p.To }
	return c.failedAbove(p.To, to, from), c.failedAbove(p.From, from, to)
}

func (c *Change) failedAbove(app *target.Target, own, other func(*Pair) *target.Target) *target.Target {
	if app == nil {
		return nil
	}
	seen := map[string]bool{app.ID: true}
	for queue := slices.Clone(app.DeclaredBy); len(queue) > 0; queue = queue[1:] {
		id := queue[0].Within
		if seen[id] {
			continue
		}
		seen[id] = true
		for pair := range c.all() {
			if own(pair) == nil || own(pair).ID != id {
				continue
			}
			if above := other(pair); above != nil && above.Err != nil {
				return above
			}
			queue = append(queue, own(pair).DeclaredBy...)
			break
		}
	}
	return nil
}

// IsChosen reports whether an app of today's side is among those that are reviewed.
func (c *Change) IsChosen(app *target.Target) bool {
	return slices.ContainsFunc(c.Pairs, func(p Pair) bool { return p.To == app })
}
