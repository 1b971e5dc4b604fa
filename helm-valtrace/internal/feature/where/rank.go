package where

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// compareFields puts the plainer field first: behind fewer lists, in an earlier item, and nearer to the root.
func compareFields(a, b manifest.Field) int {
	byStep := func(x, y manifest.Step) int {
		return cmp.Or(cmp.Compare(x.Index, y.Index), cmp.Compare(x.Name, y.Name))
	}
	return cmp.Or(
		cmp.Compare(listsOnTheWay(a), listsOnTheWay(b)), cmp.Compare(len(a), len(b)), slices.CompareFunc(a, b, byStep))
}

// rank says how well a key suits, and less is better in each field. They count in this order.
type rank struct {
	// isForNewObject is 1 if the key sets the field only in objects that are not rendered now.
	isForNewObject int
	// isForSidePlace is 1 for a sidecar, an init container, or another place than the plainest that a key was found for.
	isForSidePlace int
	isNamedOtherwise,
	needs,
	objects,
	isUndocumented int
}

func (r rank) compare(other rank) int {
	return cmp.Or(
		cmp.Compare(r.isForNewObject, other.isForNewObject), cmp.Compare(r.isForSidePlace, other.isForSidePlace),
		cmp.Compare(r.isNamedOtherwise, other.isNamedOtherwise),
		cmp.Compare(r.needs, other.needs), cmp.Compare(r.objects, other.objects),
		cmp.Compare(r.isUndocumented, other.isUndocumented))
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// answers turns proofs into answers, the most specific first.
func (f *finder) answers(proofs []*proof) []Answer {
	answers := make([]Answer, len(proofs))
	isRendered := lists.Set(f.chosen, rendered.ID)
	for i, p := range proofs {
		answers[i] = f.answer(p, isRendered)
	}
	slices.SortFunc(answers, func(a, b Answer) int {
		return cmp.Or(a.rank.compare(b.rank), cmp.Compare(a.Objects[0], b.Objects[0]), compareFields(a.field, b.field),
			cmp.Compare(len(a.Key), len(b.Key)), cmp.Compare(a.Key, b.Key))
	})
	return answers
}

func (f *finder) answer(p *proof, isRendered map[manifest.ID]bool) Answer {
	isNew := func(h hit) int { return oneIf(!isRendered[h.ID()]) }
	slices.SortStableFunc(p.hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(oneIf(f.isChosenHit(b)), oneIf(f.isChosenHit(a))), cmp.Compare(isNew(a), isNew(b)),
			cmp.Compare(oneIf(isSidePlace(a.field)), oneIf(isSidePlace(b.field))))
	})
	best := p.hits[0]
	answer := Answer{
		Key: p.key.String(), Field: best.field.String(), Needs: spell(p.needs), Asks: p.asks,
		Example: asYAML(treeOf(append(slices.Clip(p.needs), p.setting))), field: best.field,
	}
	for _, h := range p.hits {
		answer.Objects = lists.AppendNew(answer.Objects, h.ID().String())
	}
	if node := f.Trace.Find(p.key); node != nil && len(node.Items) > 0 {
		answer.Replaces = &node.Origin
	}
	answer.rank = rank{
		isForNewObject: isNew(best), isForSidePlace: oneIf(isSidePlace(best.field)),
		isNamedOtherwise: oneIf(!isNamedFor(p.key, f.query.last())), needs: len(p.needs), objects: len(answer.Objects),
		isUndocumented: oneIf(!f.isDocumented(p.key)),
	}
	return answer
}

// isSidePlace reports whether a field lies in an init container, in any but the first item of a list, or among the
// entries of a ConfigMap or a Secret, whose names only happen to be those of fields.
func isSidePlace(field manifest.Field) bool {
	return slices.ContainsFunc(field[:len(field)-1], func(step manifest.Step) bool {
		return step.Index > 0 ||
			slices.Contains([]string{"initContainers", "volumeClaimTemplates", "data", "stringData"}, step.Name)
	})
}

func isNamedFor(key values.Path, field string) bool {
	isAlike := func(name string) bool { return strings.Contains(strings.ToLower(name), stemOf(field)) }
	return slices.ContainsFunc(key[max(0, len(key)-2):], isAlike)
}
