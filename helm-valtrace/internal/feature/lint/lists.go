package lint

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/values"
)

// maxItemsNamed bounds the items that one message lists.
const maxItemsNamed = 10

// listReplaced gives one finding for a list, which names the items that earlier layers had and that it lacks.
func (l *linter) listReplaced(key values.Path, winner *values.Node) {
	kept := itemSet{}
	for _, item := range winner.Items {
		kept.add(item)
		kept.add(item.Replaced...) // edited through an index
	}
	setByIndex := l.isSetByIndex(key, winner)
	var names []string
	var losers []*values.Node
	count, isSlip := 0, setByIndex
	for i, loser := range winner.Replaced {
		lost := kept.lacks(loser)
		if len(lost) == 0 || sameFile(winner, loser) {
			continue
		}
		for _, index := range lost {
			kept.add(loser.Items[index])
			if count++; count <= maxItemsNamed {
				names = append(names, l.itemName(key, index, loser.Items[index]))
			}
		}
		successor := winner
		if i > 0 {
			successor = winner.Replaced[i-1]
		}
		// Replacing a chart's own list is mostly meant. Losing it to an index never is.
		// Applications often list the chart's values.yaml among their files, and it is still the chart's.
		isUsers := loser.Origin.IsUser() && loser.Origin.Source != l.Chart.Origin("values.yaml").Source
		isSlip = isSlip || isUsers && !isSwap(successor, loser)
		losers = append(losers, loser)
	}
	if count == 0 {
		return
	}
	discarded := strings.Join(names, ", ")
	if count > maxItemsNamed {
		discarded += fmt.Sprintf(" and %d more", count-maxItemsNamed)
	}
	finding := l.report(warnIf(isSlip), "list-replaced", key, winner.Origin,
		"this list replaces %s whole, and discards %s", key, discarded).
		Fix("Helm never merges lists: repeat the items that you want to keep")
	for _, loser := range losers {
		finding.See(loser.Origin, "they are listed here")
		if setByIndex && !loser.Origin.IsUser() {
			finding.Fix("an index does not edit a chart's default list: copy the list into a values file first")
		}
	}
}

func (l *linter) isSetByIndex(key values.Path, list *values.Node) bool {
	for _, layer := range l.User.Layers {
		if assigned := layer.Root.Find(key...); layer.ByIndex && assigned != nil && assigned.Origin == list.Origin {
			return true
		}
	}
	return false
}

// isSwap reports whether a list trades items one for one, as an environment does with a base's host names.
// Variables, volumes and flags add up, so a list that keeps none of them was probably meant to add to the other.
func isSwap(winner, loser *values.Node) bool {
	if len(winner.Items) != len(loser.Items) {
		return false
	}
	kept := itemSet{}
	kept.add(winner.Items...)
	return len(kept.lacks(loser)) < len(loser.Items) || !slices.ContainsFunc(loser.Items, addsUp)
}

func addsUp(item *values.Node) bool {
	field, _ := nameOf(item)
	return field != "" && field != "host" || flagOf(item) != ""
}

func namingFields() []string { return []string{"name", "key", "host", "job_name", "mountPath", "path"} }

// nameOf returns the field that identifies an item, or nil.
func nameOf(item *values.Node) (string, *values.Node) {
	for _, field := range namingFields() {
		if name := item.Fields[field]; name != nil && name.Kind == values.Scalar {
			return field, name
		}
	}
	return "", nil
}

// flagOf returns --level for the item --level=debug, and "" for an item that is no flag.
func flagOf(item *values.Node) string {
	text, _ := item.Value.(string)
	if !strings.HasPrefix(text, "-") {
		return ""
	}
	flag, _, _ := strings.Cut(text, "=")
	return flag
}

// itemSet knows items by their names, and those that have none by their content.
type itemSet map[identity]bool

type identity struct{ field, value string }

func identityOf(field string, node *values.Node) identity {
	if flag := flagOf(node); flag != "" {
		return identity{field, flag}
	}
	text, _ := json.Marshal(node.Plain()) // Helm has read it through JSON
	return identity{field, string(text)}
}

func (s itemSet) add(items ...*values.Node) {
	for _, item := range items {
		s[identityOf("", item)] = true
		for _, field := range namingFields() {
			if name := item.Fields[field]; name != nil {
				s[identityOf(field, name)] = true
			}
		}
	}
}

// lacks returns the indexes of the list's items that are not in the set.
func (s itemSet) lacks(list *values.Node) []int {
	var indexes []int
	for i, item := range list.Items {
		field, name := nameOf(item)
		if name == nil {
			name = item
		}
		if !s[identityOf(field, name)] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (l *linter) itemName(key values.Path, index int, item *values.Node) string {
	if field, name := nameOf(item); name != nil {
		return l.Show(key.Child(field), name.Value)
	}
	if item.Kind == values.Scalar {
		return l.Show(key, item.Value)
	}
	return fmt.Sprintf("item %d", index)
}
