package probe

import (
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// PlaceInLists moves each key that is a list, and so has many lines, to the one line whose value its field shows.
// Where no line has that value, or several do, the key stays at the start of the list.
func PlaceInLists(marks []Mark, t *provenance.Trace) {
	lists := map[string]map[string][]diag.Origin{}
	for _, mark := range marks {
		if mark.In == nil {
			continue
		}
		shown := mark.field.NodeIn(mark.In.root)
		for i, key := range mark.Keys {
			if _, isList := key.Value.([]any); !isList || shown == nil || shown.Text == "" {
				continue
			}
			if lists[key.Key] == nil {
				lists[key.Key] = placesByText(t.Find(key.Path))
			}
			if found := lists[key.Key][shown.Text]; len(found) == 1 && found[0].Line > 0 {
				mark.Keys[i].Origin = found[0]
				mark.Keys[i].Origin.Via = key.Origin.Via
			}
		}
	}
}

func placesByText(list *values.Node) map[string][]diag.Origin {
	places := map[string][]diag.Origin{}
	if list != nil {
		list.Each(func(n *values.Node) { places[n.Text] = append(places[n.Text], n.Origin) })
	}
	return places
}
