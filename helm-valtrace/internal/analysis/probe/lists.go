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
		shown := follow(mark.In.root, mark.field)
		for i, key := range mark.Keys {
			if _, isList := key.Value.([]any); !isList || shown == nil || shown.Text == "" {
				continue
			}
			if lists[key.Key] == nil {
				lists[key.Key] = map[string][]diag.Origin{}
				addScalars(lists[key.Key], t.Find(key.Path))
			}
			if found := lists[key.Key][shown.Text]; len(found) == 1 && found[0].Line > 0 {
				mark.Keys[i].Origin = found[0]
				mark.Keys[i].Origin.Via = key.Origin.Via
			}
		}
	}
}

func addScalars(byText map[string][]diag.Origin, node *values.Node) {
	if node == nil {
		return
	}
	if node.Text != "" {
		byText[node.Text] = append(byText[node.Text], node.Origin)
	}
	for _, item := range node.Items {
		addScalars(byText, item)
	}
	for _, field := range node.Fields {
		addScalars(byText, field)
	}
}
