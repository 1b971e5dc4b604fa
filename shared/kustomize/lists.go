package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// RuleListReplaced marks the items that a merge patch discards without asking to.
const RuleListReplaced = "list-replaced"

// replacedList is a list without a merge key, which a merge patch has put in the place of another.
type replacedList struct {
	field     manifest.Field
	old, list *values.Node
}

// discardedItems warns of a list that keeps nothing of the old one, and so was probably meant to add to it. One that
// keeps some items, or that swaps plain ones such as host names one for one, gets a note.
func (o Object) discardedItems() (findings diag.List) {
	for _, r := range o.replacedLists {
		now, exists := o.At(r.field)
		lost := slices.DeleteFunc(slices.Clone(r.old.Items), func(item *values.Node) bool {
			isSame := func(other *values.Node) bool { return identity(other) == identity(item) }
			return slices.ContainsFunc(now.Items, isSame) || slices.ContainsFunc(r.list.Items, isSame)
		})
		if !exists || len(lost) == 0 || len(r.list.Items) == 0 {
			continue
		}
		finding := diag.Warnf(r.list.Origin, "%s: this list replaces %s whole, and discards %s",
			o.ID(), r.field.Named(), output.Count(len(lost), "item")).
			Under(RuleListReplaced, o.ID().String()+" "+r.field.Named()).
			See(lost[0].Origin, "this one is discarded").
			Fix("kustomize cannot merge this list: repeat the items that you want to keep, or add with a JSON patch")
		isSwap := len(lost) == len(r.list.Items) && !slices.ContainsFunc(lost, hasName)
		if isSwap || len(lost) < len(r.old.Items) {
			finding.Severity = diag.Info
		}
		findings.Add(finding)
	}
	return findings
}

func hasName(item *values.Node) bool {
	return item.TextAt("name") != "" || strings.HasPrefix(item.Text, "-")
}

// identity takes an item with a name, or a flag, for the same one whatever its value.
func identity(item *values.Node) string {
	if !hasName(item) {
		return fmt.Sprint(item.Plain())
	}
	flag, _, _ := strings.Cut(item.Text, "=")
	return flag + item.TextAt("name")
}
