package spec

import (
	"reflect"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// appendSign follows the key of a list whose items go after those beneath it, as in patches+.
const appendSign = "+"

// appendable reports whether a field takes the sign. The files of extends are read before any list is merged.
func (f field) appendable() bool {
	s, _ := shapeOf(f.Type)
	return s == list && f.key != extendsKey
}

func notAppendable(f field, key values.Path, at diag.Origin) *diag.Finding {
	finding := diag.Errorf(at, "%s takes no %s", key, appendSign).Under("type", key.String())
	if s, _ := shapeOf(f.Type); s == scalar {
		return finding.Fix("leave it out; only a list can be added to")
	}
	return finding.Fix("leave it out; layers add to this field anyway")
}

// appended returns the list that KEY+ makes. own is what the same layer gives under KEY, if anything.
func (l *loader) appended(own, more *values.Node, key values.Path) *values.Node {
	if more == nil || more.Kind == values.Null {
		return own
	}
	joined := *more
	if own != nil {
		joined.Items = slices.Concat(own.Items, more.Items)
	} else {
		joined.Items = slices.Concat(l.tree.ItemsAt(key...), more.Items)
	}
	return &joined
}

// warnOfDropped warns of a list that takes the place of another layer's patches, resources or components. Each of
// those items stands alone, so losing one is seldom meant. An empty list says that it is.
func (l *loader) warnOfDropped(layer map[string]*values.Node) {
	for _, key := range []string{"resources", "components", "patches"} {
		list := layer[key]
		if list == nil || len(list.Items) == 0 {
			continue
		}
		dropped := slices.DeleteFunc(slices.Clone(l.tree.ItemsAt(key)), func(beneath *values.Node) bool {
			return slices.ContainsFunc(list.Items, func(item *values.Node) bool { return sameItem(beneath, item) })
		})
		if len(dropped) > 0 {
			l.findings.Add(diag.Warnf(list.Origin, "this list replaces the %s beneath it, which drops %s", key,
				output.Count(len(dropped), "item")).
				Under("replaced-list", key).See(dropped[0].Origin, "this one is dropped").
				Fix("write %[1]s+: to add to them; to drop them on purpose, write %[1]s: [] and then %[1]s+:", key))
		}
	}
}

// sameItem reports whether two layers repeat an item, each with the path from its own folder.
func sameItem(a, b *values.Node) bool {
	if a.Kind == values.Scalar && b.Kind == values.Scalar {
		return pathOf(Place{Node: a, Origin: a.Origin}) == pathOf(Place{Node: b, Origin: b.Origin})
	}
	if first, second := a.Find("path"), b.Find("path"); first != nil && second != nil {
		return sameItem(first, second)
	}
	return reflect.DeepEqual(a.Plain(), b.Plain())
}
