package review

import (
	"cmp"
	"context"
	"maps"
	"math/bits"
	"slices"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workers"
)

// manyEdits is the number from which batches take fewer renders than a probe for each edit.
const manyEdits = 24

// undoInBatches finds the effects that have one edit for their cause, in two probes for each bit of the edits' numbers:
// one undoes those that have the bit, and one the others. If just one of each two restores an effect, those spell the
// number of its edit. It returns what a probe of each such edit alone would show.
func (c *comparison) undoInBatches(ctx context.Context, edits []*edit) map[*edit]*outcome {
	found := map[*edit]*outcome{}
	if len(edits) < manyEdits {
		return found
	}
	probes := make([]*outcome, 2*bits.Len(uint(len(edits)-1)))
	_ = workers.Each(ctx, probes, func(i int, _ *outcome) { // the probes stay nil, and Compare reports it
		var batch []*edit
		for number, e := range edits {
			if number>>(i/2)&1 == i%2 {
				batch = append(batch, e)
			}
		}
		if probed := c.probe(batch, false); probed != nil {
			probes[i] = &outcome{states: probed.states}
		}
	})
	if slices.Contains(probes, nil) {
		return found
	}
	var shared []*effect
	for _, o := range c.objects {
		for _, one := range o.effects {
			if number, isAlone := spelled(probes, one); isAlone && number < len(edits) {
				found[edits[number]] = cmp.Or(found[edits[number]], &outcome{states: map[*effect]state{}})
				found[edits[number]].states[one] = restored
			} else if slices.ContainsFunc(probes, func(probe *outcome) bool { return probe.states[one] != unchanged }) {
				shared = append(shared, one)
			}
		}
	}
	if len(shared) > 0 {
		maps.Copy(found, c.searchShared(ctx, lists.Filter(edits, func(e *edit) bool { return found[e] != nil }), shared))
	}
	return found
}

func spelled(probes []*outcome, one *effect) (number int, isAlone bool) {
	for bit := range len(probes) / 2 {
		switch [2]state{probes[2*bit].states[one], probes[2*bit+1].states[one]} {
		case [2]state{restored, unchanged}:
		case [2]state{unchanged, restored}:
			number |= 1 << bit
		default:
			return 0, false
		}
	}
	return number, true
}

// searchShared probes by itself each edit that also has a part in an effect of several, such as a checksum.
func (c *comparison) searchShared(ctx context.Context, edits []*edit, shared []*effect) map[*edit]*outcome {
	return search(ctx, edits, func(group []*edit) (*outcome, bool) {
		found := c.probe(group, false)
		isReached := func(one *effect) bool { return found.states[one] != unchanged }
		return found, found == nil || slices.ContainsFunc(shared, isReached)
	})
}
