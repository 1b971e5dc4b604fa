package change

import (
	"cmp"
	"iter"

	"kustz-valtrace/helm-valtrace/internal/target"
)

// Neighbours lists the other touched apps without a chart that its tool deploys to its cluster, chosen or not.
func (c *Change) Neighbours(p Pair) []Pair {
	own := p.Target()
	home := p.Fate.New.Where()
	return c.touched(func(other *Pair) bool {
		t := cmp.Or(other.To, other.From)
		isBeside := t.Tool == own.Tool && t.Cluster == own.Cluster && other.Fate.New.Where() == home
		return isBeside && !t.IsRelease() && t.ID != own.ID
	})
}

// FilesBehind returns the changed files that an app reads. Where a step on its way is all that has changed, such as a
// variable or a parent's patch, they are those of the nearest app above it that has any.
func (c *Change) FilesBehind(p Pair) []string {
	seen := map[string]bool{}
	for queue := []Pair{p}; len(queue) > 0; queue = queue[1:] {
		if len(queue[0].Files) > 0 {
			return queue[0].Files
		}
		for _, d := range queue[0].Declarations() {
			if seen[d.Within] {
				continue
			}
			seen[d.Within] = true
			if above := c.touched(func(above *Pair) bool { return above.ID() == d.Within }); len(above) > 0 {
				queue = append(queue, above[0])
			}
		}
	}
	return nil
}

// Declarations lists the objects from which either side is made.
func (p Pair) Declarations() (all []target.Declaration) {
	for _, side := range []*target.Target{p.To, p.From} {
		if side != nil {
			all = append(all, side.DeclaredBy...)
		}
	}
	return all
}

// all lists the pairs, chosen or not.
func (c *Change) all() iter.Seq[*Pair] {
	return func(yield func(*Pair) bool) {
		for _, list := range [][]Pair{c.Pairs, c.others} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

func (c *Change) touched(isWanted func(*Pair) bool) (pairs []Pair) {
	for p := range c.all() {
		if p.IsTouched && isWanted(p) {
			pairs = append(pairs, *p)
		}
	}
	return pairs
}
