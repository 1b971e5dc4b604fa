package probe

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// Mark is a field, and the keys that decide it.
type Mark struct {
	Effect
	Keys []values.Key
	// In is the manifest, or nil for an object that is absent.
	In *Manifest
	// Line counts from the start of the manifest, and is 0 for an absent field.
	Line int
}

// Blame turns verdicts round: from each field to its keys, in the order of the manifests.
func Blame(manifests []*Manifest, verdicts []Verdict) []Mark {
	keys, isAffected := map[string]values.Key{}, map[string]bool{}
	for _, verdict := range verdicts {
		keys[verdict.Key.Key] = verdict.Key
		for _, effect := range verdict.Effects {
			isAffected[effect.object.file] = true
		}
	}
	positions := map[*document]int{}
	for i, one := range manifests {
		if isAffected[one.File] && one.pinned != nil { // the baseline's other files need not be parsed
			positions[one.pinned()] = i
		}
	}
	effects, causes := collectCauses(verdicts, positions)
	marks := make([]Mark, len(effects))
	for i, effect := range effects {
		mark := Mark{Effect: effect}
		for _, cause := range causes[effect.object].Of(effect.field) {
			mark.Keys = append(mark.Keys, keys[cause.Key])
		}
		if position, isRendered := positions[effect.object]; isRendered {
			mark.In = manifests[position]
			mark.Object = mark.In.Object()
			mark.Line = mark.In.lineOf(effect.field)
		}
		marks[i] = mark
	}
	position := func(m Mark) int {
		if m.In == nil {
			return len(manifests)
		}
		return positions[m.object]
	}
	slices.SortStableFunc(marks, func(a, b Mark) int {
		return cmp.Or(
			cmp.Compare(position(a), position(b)),
			cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Field, b.Field))
	})
	return marks
}

// collectCauses returns one effect for each field that some key decides, and the causes of each object.
func collectCauses(verdicts []Verdict, rendered map[*document]int) ([]Effect, map[*document]*manifest.Causes) {
	var effects []Effect
	causes := map[*document]*manifest.Causes{}
	absent := map[string]*document{}
	for _, verdict := range verdicts {
		cause := manifest.Cause{Kind: manifest.ByValue, Key: verdict.Key.Key, Origin: verdict.Origin}
		for _, effect := range verdict.Effects {
			if _, isRendered := rendered[effect.object]; !isRendered {
				// Each probe has its own copy of an object that the baseline lacks. The first stands for all.
				effect.object = cmp.Or(absent[effect.Object], effect.object)
				absent[effect.Object] = effect.object
			}
			if causes[effect.object] == nil {
				causes[effect.object] = &manifest.Causes{}
			}
			field := causes[effect.object].At(effect.field)
			if len(field.Own) == 0 {
				effects = append(effects, effect)
			}
			field.Own = append(field.Own, cause)
		}
	}
	return effects, causes
}

// lineOf gives a whole object the line of its kind.
func (m *Manifest) lineOf(field manifest.Field) int {
	if len(field) == 0 {
		field = field.Key("kind")
	}
	node := field.NodeIn(m.root)
	if node == nil {
		return 0
	}
	return node.Origin.Line
}
