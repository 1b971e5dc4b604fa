package live

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/values"
)

// difference is a field in which a live object differs from a manifest, and not through Helm or the API server.
type difference struct {
	manifest.FieldChange
	// by is zero for a field that was removed, because Kubernetes keeps no record of that.
	by manager
	// isSet says that the manifest sets the field, or a list around it that is only ever replaced whole.
	isSet bool
	// shown is the object's diff with this field alone.
	shown objectdiff.Object
}

// comparison is a manifest beside its live object, both as the API server stores them.
type comparison struct {
	wanted, actual manifest.Object
	managers       []manager
	// generation counts the changes to the object's spec. It is 0 for a kind that does not count them.
	generation int64
}

func differences(wanted, actual manifest.Object) []difference {
	c := comparison{
		wanted: asStored(wanted, actual), actual: asStored(actual, actual),
		managers: managersOf(actual), generation: actual.Int("metadata", "generation"),
	}
	c.openShared()
	var found []difference
	for _, object := range objectdiff.Compare([]manifest.Pair{{From: c.wanted, To: c.actual}}, objectdiff.NoCauses) {
		for i, field := range object.Fields {
			if one, counts := c.judge(field.Plain()); counts {
				one.shown = object
				one.shown.Fields = object.Fields[i : i+1]
				found = append(found, one)
			}
		}
	}
	return found
}

// asStored copies an object without its status, and without the metadata that no manifest sets.
func asStored(object, actual manifest.Object) manifest.Object {
	copied := manifest.Object(runtime.DeepCopyJSON(manifest.Normalize(object)))
	delete(copied, "status")
	metadata := map[string]any{"name": actual.ID().Name, "namespace": actual.ID().Namespace}
	for _, name := range []string{"labels", "annotations"} {
		metadata[name] = map[string]any{}
		maps.Copy(metadata[name].(map[string]any), copied.Map("metadata", name))
	}
	copied["metadata"] = metadata
	dropTraces(copied)
	return copied
}

// dropTraces takes out the annotations that kubectl leaves behind, and that no chart could be told to match.
func dropTraces(object manifest.Object) {
	delete(object.Map("metadata", "annotations"), "kubectl.kubernetes.io/last-applied-configuration")
	delete(object.Map("metadata", "annotations"), "kubernetes.io/change-cause")
	delete(object.Map("spec", "template", "metadata", "annotations"), "kubectl.kubernetes.io/restartedAt")
}

// openShared gives the manifest an empty map or list where it has none and the live one is not one manager's work,
// so that the parts show one by one.
func (c *comparison) openShared() {
	opened := false
	for _, change := range manifest.DiffFields(c.wanted, c.actual) {
		if change.From != nil || change.ToField == nil {
			continue
		}
		end := len(change.ToField) - 1
		last, holder := change.ToField[end], change.Parent
		if change.Change == values.Changed {
			holder = change.FromField[:end]
		}
		parent, isMap := append(manifest.Field{}, holder...).In(c.wanted).(map[string]any)
		if !isMap || len(c.claimants(change.ToField)) == 1 && last.Name != "annotations" {
			continue
		}
		switch change.To.(type) {
		case map[string]any:
			parent[last.Name], opened = map[string]any{}, true
		case []any:
			parent[last.Name], opened = []any{}, true
		}
	}
	if opened {
		c.openShared()
	}
}

func (c *comparison) claimants(field manifest.Field) []manager {
	hasNone := func(m manager) bool { return m.claimOn(c.actual, field) == noClaim }
	return slices.DeleteFunc(slices.Clone(c.managers), hasNone)
}

// other returns the first manager of a field that is not Helm.
func (c *comparison) other(field manifest.Field) (manager, claim) {
	for _, m := range c.managers {
		if claim := m.claimOn(c.actual, field); claim != noClaim && !m.isHelm {
			return m, claim
		}
	}
	return manager{}, noClaim
}

// judge finds who has made a change. It does not count if that was Helm itself or the API server.
func (c *comparison) judge(change manifest.FieldChange) (found difference, counts bool) {
	if change.Change == manifest.Reordered {
		by, claim := c.other(change.ToField.Item(0))
		return difference{FieldChange: change, by: by, isSet: true}, claim == asWhole
	}
	if change.To == nil {
		return c.judgeRemoval(change)
	}
	by, claim := c.other(change.ToField)
	found = difference{FieldChange: change, by: by, isSet: change.From != nil || claim == asWhole}
	// Without any record, an added field cannot be told from a default.
	return found, claim != noClaim || len(c.managers) == 0 && !isZero(change.From)
}

func (c *comparison) judgeRemoval(change manifest.FieldChange) (found difference, counts bool) {
	found = difference{FieldChange: change, isSet: true}
	// The server has dropped what is missing from a spec that never changed.
	if isZero(change.From) || c.generation == 1 && change.FromField[0].Name != "metadata" {
		return found, false
	}
	field := c.inActual(change.FromField)
	if by, claim := c.other(field); claim == asWhole {
		found.by = by
		return found, true
	}
	_, claim := c.other(field[:len(field)-1])
	isHelms := func(m manager) bool { return m.claimOn(c.actual, field) == asWhole }
	return found, claim != noClaim || !slices.ContainsFunc(c.managers, isHelms)
}

// inActual leads to the same place in the live object, whose items may have moved.
func (c *comparison) inActual(field manifest.Field) manifest.Field {
	moved := slices.Clone(field)
	for i, step := range moved {
		items, _ := moved[:i].In(c.actual).([]any)
		at := slices.IndexFunc(items, func(item any) bool { return manifest.ItemName(item) == step.Name })
		if step.IsItem() && step.Name != "" && at >= 0 {
			moved[i].Index = at
		}
	}
	return moved
}

// isZero spots what a program leaves out when it reads an object into its own types and writes it back.
func isZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(field any) bool { return !isZero(field) })
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0)
}
