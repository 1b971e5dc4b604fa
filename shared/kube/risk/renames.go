package risk

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// successor is the other side of a pair, or the new object that most likely takes the old one's place.
func (f *finder) successor(pair manifest.Pair) manifest.Object {
	if pair.To != nil {
		return pair.To
	}
	isOwn := func(rename manifest.Pair) bool { return rename.From.ID() == pair.From.ID() }
	return lists.Find(f.renamesOf(kindOf(pair.From)), isOwn).To
}

// predecessor is the reverse of successor.
func (f *finder) predecessor(pair manifest.Pair) manifest.Object {
	if pair.From != nil {
		return pair.From
	}
	isOwn := func(rename manifest.Pair) bool { return rename.To.ID() == pair.To.ID() }
	return lists.Find(f.renamesOf(kindOf(pair.To)), isOwn).From
}

// renamesOf pairs the objects of one kind that go with those that come, the nearest names first.
func (f *finder) renamesOf(kind string) []manifest.Pair {
	if renames, known := f.renames[kind]; known {
		return renames
	}
	var gone, added []manifest.Object
	for _, pair := range f.Pairs {
		if pair.To == nil && kindOf(pair.From) == kind {
			gone = append(gone, pair.From)
		} else if pair.From == nil && kindOf(pair.To) == kind {
			added = append(added, pair.To)
		}
	}
	type candidate struct{ from, to, distance int }
	var candidates []candidate
	for i, from := range gone {
		for j, to := range added {
			candidates = append(candidates, candidate{i, j, levenshtein.ComputeDistance(from.ID().Name, to.ID().Name)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	var renames []manifest.Pair
	for _, c := range candidates {
		if gone[c.from] != nil && added[c.to] != nil {
			renames = append(renames, manifest.Pair{From: gone[c.from], To: added[c.to]})
			gone[c.from], added[c.to] = nil, nil
		}
	}
	f.renames[kind] = renames
	return renames
}
