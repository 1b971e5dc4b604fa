package where

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// unlikelyCandidates returns the keys that may set the field of these objects although nothing names them for it.
func (f *finder) unlikelyCandidates(ctx context.Context, p place, objects []rendered) []candidate {
	found := make([][]candidate, len(f.keys))
	shown := f.shownIn(objects)
	_ = workers.Each(ctx, f.keys, func(i int, key values.Path) { // Find reports a cancelled context
		if !f.isKeyOf(key, objects) {
			return
		}
		switch current := f.valueOf(key).(type) {
		case map[string]any:
			found[i] = f.keysToMerge(key, p, objects)
		case string, float64, int64:
			if current != "" && p.isScalar() && strings.Contains(shown, fmt.Sprint(current)) {
				found[i] = []candidate{{key: key, place: p}}
			}
		}
	})
	return slices.Concat(found...)
}

// shownIn returns what the field holds now in some objects, as one text.
func (f *finder) shownIn(objects []rendered) string {
	var text strings.Builder
	for _, one := range objects {
		for _, field := range f.query.fieldsIn(one.Object, f.checker.Shape(one.Object)) {
			fmt.Fprintln(&text, field.In(one.Object))
		}
	}
	return text.String()
}

// keysToMerge is for a map that the chart may merge into an object, at any depth. One render tries all depths.
func (f *finder) keysToMerge(key values.Path, p place, objects []rendered) []candidate {
	verdict := f.reads.Of(key.Child(p.name()))
	if verdict == references.Unread || verdict == references.Maybe && !isEmpty(f.valueOf(key)) || f.isOtherBlock(key, p) {
		return nil
	}
	var candidates []candidate
	var settings []setting
	tail, sample := p.tail(), f.samplesFor(p)[0]
	for i := range tail {
		candidates = append(candidates, candidate{key: key.Child(tail[i:]...), place: p, isGuess: true})
		settings = append(settings, setting{key: key.Child(tail[i:]...), value: sample})
	}
	after := f.render(settings...)
	if after == nil {
		return nil
	}
	isChanged := func(one rendered) bool { return after.Files[one.file] != f.base.Files[one.file] }
	if !slices.ContainsFunc(objects, isChanged) {
		return nil
	}
	return candidates
}
