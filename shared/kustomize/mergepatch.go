package kustomize

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// directive is the key by which a part of a strategic merge patch asks to delete or to replace.
const directive = "$patch"

func (o *object) applyMergePatch(patch *values.Node, options *types.PatchArgs) {
	// The patch says with these fields what it is for, and does not write them.
	patch = patch.WithField("apiVersion", nil).WithField(directive, nil)
	if !options.AllowKindChange {
		patch = patch.WithField("kind", nil)
	}
	if metadata := patch.Find("metadata"); metadata != nil {
		if !options.AllowNameChange {
			metadata = metadata.WithField("name", nil)
		}
		patch = patch.WithField("metadata", metadata.WithField("namespace", nil))
	}
	if patch.Kind == values.Map {
		merged := o.merge(nil, o.Node, patch)
		merged.Origin, merged.ValueAt = o.Origin, o.ValueAt
		o.become(merged)
	}
}

// merge returns what a patch makes of a field, which is nil if it takes the field away. old may be nil.
func (o *object) merge(field manifest.Field, old, patch *values.Node) *values.Node {
	switch {
	case patch.Kind == values.Null || patch.TextAt(directive) == "delete":
		o.noteRemoval(field, patch)
		return nil
	case patch.Kind == values.List:
		return o.mergeList(field, old, patch)
	case patch.Kind != values.Map:
		return override(old, patch)
	}
	merged := *patch
	merged.Fields = map[string]*values.Node{}
	if old == nil || old.IsLeaf() || patch.TextAt(directive) == "replace" {
		merged = *override(old, &merged)
	} else {
		merged.Replaced = old.Replaced
		maps.Copy(merged.Fields, old.Fields)
	}
	for name, part := range patch.Fields {
		merged.Fields[name] = o.merge(field.Key(name), merged.Fields[name], part)
		if name == directive || merged.Fields[name] == nil {
			delete(merged.Fields, name)
		}
	}
	return &merged
}

// mergeList puts the patch's items first, as kustomize does. A list without a merge key is replaced.
func (o *object) mergeList(field manifest.Field, old, patch *values.Node) *values.Node {
	key := manifest.MergeKey(manifest.Object{"apiVersion": o.TextAt("apiVersion"), "kind": o.TextAt("kind")}, field)
	replaces := func(item *values.Node) bool { return len(item.Fields) == 1 && item.TextAt(directive) == "replace" }
	if isMeant := slices.ContainsFunc(patch.Items, replaces); key == "" || isMeant {
		if !isMeant && old != nil {
			o.replacedLists = append(o.replacedLists, replacedList{field, old, patch})
		}
		return override(old, withItems(patch, slices.DeleteFunc(slices.Clone(patch.Items), replaces)))
	}
	var items []*values.Node
	rest := slices.Clone(old.ItemsAt())
	for i, item := range patch.Items {
		var before *values.Node
		hasSameKey := func(other *values.Node) bool { return other.TextAt(key) == item.TextAt(key) }
		at := itemIn(field, i, item)
		if j := slices.IndexFunc(rest, hasSameKey); j >= 0 {
			before, rest = rest[j], slices.Concat(rest[:j], rest[j+1:])
			at = itemIn(field, slices.Index(old.Items, before), before)
			if item.TextAt(directive) != "replace" {
				item = item.WithField(key, nil)
			}
		}
		if merged := o.merge(at, before, item); merged != nil {
			items = append(items, merged)
		}
	}
	return withItems(patch, append(items, rest...))
}
