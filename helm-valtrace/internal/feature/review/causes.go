package review

import (
	"context"
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// state is what has become of an effect in a probe.
type state int

const (
	// unchanged is as on the new side.
	unchanged state = iota
	// restored is as on the old side.
	restored
	// moved is as on neither side.
	moved
	// hidden is for a field whose surroundings the probe lacks, so that it tells nothing.
	hidden
)

// outcome is what one probe showed. It is nil for a probe that does not render.
type outcome struct {
	// states holds the effects that are not unchanged.
	states map[*effect]state
	output *rendering
}

// oneByOne is the number of edits up to which each gets a probe of its own. More are first tried in groups.
const oneByOne = 6

// findCauses undoes each edit alone. What that leaves unexplained is the chart's, or comes from several edits of
// which each would do: for those it applies each edit alone to the old values.
func (c *comparison) findCauses(ctx context.Context) {
	edits := c.worthProbing(ctx)
	if len(edits) == 0 {
		return
	}
	c.probed = c.To.inputs().forProbes()
	undoing := c.undoInBatches(ctx, lists.Filter(edits, func(e *edit) bool { return !e.isDefault }))
	open := lists.Filter(edits, func(e *edit) bool { _, isKnown := undoing[e]; return !isKnown })
	maps.Copy(undoing, search(ctx, open, func(group []*edit) (*outcome, bool) {
		found := c.probe(group, len(group) == len(edits))
		return found, found == nil || len(found.states) > 0 || isAnyUsers(group) && !found.output.sameObjects(c.after)
	}))
	for _, e := range edits {
		found, isRelevant := undoing[e]
		e.matters = isRelevant
		if found == nil {
			continue
		}
		for one, is := range found.states {
			switch is {
			case restored:
				one.restoredBy = append(one.restoredBy, e)
			case moved:
				one.movedBy = append(one.movedBy, e)
			}
		}
	}
	c.markValues(edits)
	if open := c.notRestored(); len(open) > 0 && ctx.Err() == nil {
		c.explainRest(ctx, edits, open)
	}
}

// markValues tells the report of the defaults that matter, although an edited template may be named in their place.
func (c *comparison) markValues(edits []*edit) {
	mattering := lists.Filter(edits, func(e *edit) bool { return e.isDefault && e.matters })
	keys := lists.Set(mattering, func(e *edit) string { return e.cause.Key })
	for i, value := range c.app.Changes {
		c.app.Changes[i].Matters = keys[value.Key]
	}
}

// worthProbing leaves out the changed defaults that no template can read, of which an upgrade has hundreds.
func (c *comparison) worthProbing(ctx context.Context) []*edit {
	if !slices.ContainsFunc(c.edits, func(e *edit) bool { return e.isDefault }) {
		return c.edits
	}
	now := c.To.Trace
	index := references.Scan(ctx, now)
	return slices.DeleteFunc(slices.Clone(c.edits), func(e *edit) bool {
		return e.isDefault && index.Of(e.path) == references.Unread && !now.IsSwitch(e.path)
	})
}

func isAnyUsers(edits []*edit) bool {
	return slices.ContainsFunc(edits, func(e *edit) bool { return !e.isDefault })
}

func (c *comparison) notRestored() []*effect {
	var open []*effect
	for _, o := range c.objects {
		for _, one := range o.effects {
			if len(one.restoredBy) == 0 {
				open = append(open, one)
			}
		}
	}
	return open
}

// explainRest takes the effects that no edit undoes by itself.
func (c *comparison) explainRest(ctx context.Context, edits []*edit, open []*effect) {
	// New defaults stay, because new templates seldom render without them.
	undoable := slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return e.isDefault && c.isNewKey(e.path) })
	old := c.probe(undoable, len(undoable) == len(edits))
	var shared []*effect
	for _, one := range open {
		one.byChart = !c.files.isCovered && (old == nil || old.states[one] != restored)
		if len(one.movedBy) == 0 && old != nil && old.states[one] == restored {
			shared = append(shared, one)
		}
	}
	if len(shared) == 0 {
		return
	}
	brings := func(found *outcome) func(*effect) bool {
		return func(one *effect) bool { return found.states[one] == unchanged || found.states[one] == moved }
	}
	applying := search(ctx, undoable, func(group []*edit) (*outcome, bool) {
		others := slices.DeleteFunc(slices.Clone(undoable), func(e *edit) bool { return slices.Contains(group, e) })
		found := c.probe(others, false)
		return found, found == nil || slices.ContainsFunc(shared, brings(found))
	})
	for _, one := range shared {
		var untestable []*edit
		for _, e := range undoable {
			switch found, isRelevant := applying[e]; {
			case isRelevant && found == nil:
				untestable = append(untestable, e)
			case isRelevant && brings(found)(one):
				one.movedBy, e.matters = append(one.movedBy, e), true
			}
		}
		if len(one.movedBy) == 0 {
			one.movedBy = untestable // they render only together
		}
	}
}

func (c *comparison) isNewKey(path values.Path) bool {
	_, had := values.Lookup(c.From.Trace.Values, path)
	return !had && c.files.differs
}

// search returns the outcome of each edit that is relevant by itself. A group that is not relevant clears all its
// members at once.
func search(ctx context.Context, edits []*edit, try func([]*edit) (*outcome, bool)) map[*edit]*outcome {
	found := map[*edit]*outcome{}
	for groups := split(edits); len(groups) > 0; {
		outcomes, isRelevant := make([]*outcome, len(groups)), make([]bool, len(groups))
		_ = workers.Each(ctx, groups, func(i int, group []*edit) { // Compare reports a cancelled context
			if outcomes[i], isRelevant[i] = try(group); outcomes[i] != nil {
				outcomes[i].output = nil
			}
		})
		var next [][]*edit
		for i, group := range groups {
			switch {
			case !isRelevant[i]:
			case len(group) == 1:
				found[group[0]] = outcomes[i]
			default:
				next = append(next, split(group)...)
			}
		}
		groups = next
	}
	return found
}

func split(edits []*edit) [][]*edit {
	size := (len(edits) + oneByOne - 1) / oneByOne
	return slices.Collect(slices.Chunk(edits, max(1, size)))
}

// probe renders the new side with some edits undone. isAll says that no other edit matters.
func (c *comparison) probe(undone []*edit, isAll bool) *outcome {
	output := c.before
	if !isAll || !c.files.isCovered || c.From.Deployed {
		in := c.probed
		for _, e := range undone {
			in = e.undo(in)
		}
		var err error
		if output, err = in.render(engine.FirstSeed, c.after); err != nil {
			return nil
		}
	}
	found := &outcome{states: map[*effect]state{}, output: output}
	mayDiffer := func(o *objectChange) bool {
		isAsAfter := o.to.Object != nil && output.texts[o.to.file] == c.after.texts[o.to.file]
		return len(o.effects) > 0 && !isAsAfter
	}
	objects := withNamesakes(c.objects, mayDiffer)
	wanted, probed := lists.Map(objects, (*objectChange).either), output.all()
	for i, j := range match(wanted, probed) {
		var object manifest.Object
		if j != manifest.NoMatch {
			object = probed[j].Object
		}
		if mayDiffer(objects[i]) {
			objects[i].judge(object, found.states)
		}
	}
	return found
}

// withNamesakes adds to the chosen objects those of the same identity, so that none is taken for the other.
func withNamesakes(all []*objectChange, isChosen func(*objectChange) bool) []*objectChange {
	ids := map[manifest.ID]bool{}
	for _, o := range all {
		if isChosen(o) {
			ids[o.either().ID()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(o *objectChange) bool { return !ids[o.either().ID()] })
}

func (o *objectChange) either() located {
	if o.to.Object == nil {
		return o.from
	}
	return o.to
}

// judge records what has become of the object's effects in a probe, whose version of the object may be nil.
func (o *objectChange) judge(probed manifest.Object, states map[*effect]state) {
	if o.isWhole() {
		if (probed == nil) == (o.from.Object == nil) {
			states[o.effects[0]] = restored
		}
		return
	}
	if probed == nil {
		for _, one := range o.effects {
			states[one] = hidden
		}
		return
	}
	// What still differs from the old side is either an effect as it was, or a new state of one.
	remaining := changedFields(o.from.Object, probed)
	var touched []*effect
	for _, one := range o.effects {
		i := slices.IndexFunc(remaining, func(other manifest.FieldChange) bool { return isSameChange(one.field, other) })
		if i < 0 {
			touched = append(touched, one)
		} else {
			remaining = slices.Delete(remaining, i, i+1)
		}
	}
	for _, one := range touched {
		states[one] = stateOf(one.field.Path(), remaining)
	}
}

func stateOf(field manifest.Field, remaining []manifest.FieldChange) state {
	for _, other := range remaining {
		switch path := other.Path(); {
		case isWithin(path, field):
			return moved
		case isWithin(field, path) && other.Change != manifest.Reordered:
			return hidden
		}
	}
	return restored
}

// isSameChange lets a list item that comes or goes stand at another index.
func isSameChange(a, b manifest.FieldChange) bool {
	first, second := a.Path(), b.Path()
	if a.Change != b.Change || len(first) != len(second) {
		return false
	}
	if last := len(first) - 1; first[last].IsItem() && second[last].IsItem() {
		first, second = first[:last], second[:last]
	}
	return isWithin(first, second) && values.Equal(a.From, b.From) && values.Equal(a.To, b.To)
}

// isWithin reports whether a field is another one, or lies below it. List items go by their names if they have any.
func isWithin(field, outer manifest.Field) bool {
	return len(field) >= len(outer) && slices.EqualFunc(field[:len(outer)], outer, func(a, b manifest.Step) bool {
		if a.Name != "" && b.Name != "" {
			return a.Name == b.Name
		}
		return a.Index == b.Index
	})
}
