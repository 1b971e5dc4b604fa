package basediff

import (
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
	"kustz-valtrace/kubectl-kustz/internal/feature/trace"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// changedObjects gives each change the line that was edited, which is one of the base if it was deleted.
func (c *comparison) changedObjects(p *pair) []objectdiff.Object {
	oldIDs := map[manifest.ID]manifest.ID{}
	var removed []manifest.ID
	for _, objects := range p.objects {
		switch {
		case objects.To == nil:
			removed = append(removed, objects.From.ID())
		case objects.From != nil:
			oldIDs[objects.To.ID()] = objects.From.ID()
		}
	}
	objects := compare.New(p.objects, func(id manifest.ID, field manifest.Field) []manifest.Cause {
		if p.To == nil {
			return nil
		}
		now := p.To.Project.Causes(id, field)
		oldID, existed := oldIDs[id]
		if !existed || c.IsWritten(manifest.FirstOrigin(now)) {
			return now
		}
		if old := p.From.Project.Causes(oldID, field); c.IsDeleted(manifest.FirstOrigin(old)) {
			return c.inBase(old)
		}
		return now
	}).Objects
	// The objects that are gone come last, in the order of the pairs.
	for i, id := range removed {
		objects[len(objects)-len(removed)+i].Causes = c.inBase(p.From.Project.Causes(id, nil))
	}
	return objects
}

func (c *comparison) inBase(causes []manifest.Cause) []manifest.Cause {
	moved := []manifest.Cause{}
	for _, cause := range causes {
		cause.Origin = c.BaseOrigin(cause.Origin)
		moved = append(moved, cause)
	}
	return moved
}

// overriddenEdits lists the values that the change sets, and that a stronger layer of this app overrides.
func (c *comparison) overriddenEdits(p *pair) []review.Ineffective {
	edits := []review.Ineffective{}
	listed := map[diag.Origin]bool{}
	var before []trace.Key
	for _, key := range trace.Keys(p.To.Project) {
		for _, loser := range key.Overrides {
			if listed[loser.Origin] || !c.IsWritten(loser.Origin) {
				continue
			}
			if before == nil {
				before = trace.Keys(p.From.Project)
			}
			if !slices.ContainsFunc(before, func(old trace.Key) bool { return old.Key.Key == key.Key.Key && had(old, loser) }) {
				listed[loser.Origin] = true
				reason := "is overridden at " + key.Origin.String()
				edits = append(edits, review.Ineffective{Key: key.Key.Key, Origin: loser.Origin, Reason: reason})
			}
		}
	}
	return edits
}

// had reports whether a key had this value before in some layer. A line may hold several values, or be reformatted.
func had(key trace.Key, value values.Override) bool {
	layers := append([]values.Override{{Origin: key.Origin, Value: key.Value}}, key.Overrides...)
	return slices.ContainsFunc(layers, func(old values.Override) bool { return values.Equal(old.Value, value.Value) })
}
