package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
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

// Discarded finds what merge patches have discarded by replacing a list. elsewhere returns the line behind a field
// that no file of the build has written, and may be nil.
func (o Object) Discarded(elsewhere func(manifest.Field) diag.Origin) (findings diag.List) {
	for _, r := range o.replacedLists {
		now, exists := o.At(r.field)
		if !exists || len(r.list.Items) == 0 {
			continue
		}
		report := func(what string, first, item *values.Node) *diag.Finding {
			at := first.Origin
			if at.Source == "" && elsewhere != nil {
				at = elsewhere(itemIn(r.field, slices.Index(r.old.Items, item), item))
			}
			finding := diag.Warnf(r.list.Origin, "%s: this list replaces %s whole, and discards %s",
				o.ID(), r.field.Named(), what).Under(RuleListReplaced, o.ID().String()+" "+r.field.Named()).
				Fix("kustomize cannot merge this list: repeat the items that you want to keep, or add with a JSON patch")
			findings.Add(finding)
			return finding.See(at, "this one is discarded")
		}
		var lost []*values.Node
		for _, item := range r.old.Items {
			isSame := func(other *values.Node) bool { return identity(other) == identity(item) }
			successors := slices.Concat(now.Items, r.list.Items)
			if i := slices.IndexFunc(successors, isSame); i < 0 {
				lost = append(lost, item)
			} else if fields := lostFields(nil, item, successors[i]); fields != nil && !isRepeated(item, r.old) {
				names := strings.Join(lists.Map(fields, values.Path.String), ", ")
				finding := report(names+" of "+identity(item), item.Find(fields[0]...), item).
					Fix("kustomize cannot merge this list: repeat the whole item, or change one field with a JSON patch")
				if gained := lostFields(nil, successors[i], item); len(gained) >= len(fields) { // as valueFrom for value
					finding.Severity = diag.Info
				}
			}
		}
		if lost == nil {
			continue
		}
		// A list that keeps nothing of the old one was probably meant to add to it. One that keeps some items, or that
		// swaps plain ones such as host names one for one, gets a note.
		finding := report(output.Count(len(lost), "item"), lost[0], lost[0])
		isSwap := len(lost) == len(r.list.Items) && !slices.ContainsFunc(lost, hasName)
		if isSwap || len(lost) < len(r.old.Items) {
			finding.Severity = diag.Info
		}
	}
	return findings
}

// lostFields lists those that an item had and its successor lacks.
func lostFields(at values.Path, old, now *values.Node) (lost []values.Path) {
	if now.Kind != values.Map {
		return nil
	}
	for _, name := range old.Names() {
		if now.Fields[name] == nil {
			lost = append(lost, at.Child(name))
		} else {
			lost = append(lost, lostFields(at.Child(name), old.Fields[name], now.Fields[name])...)
		}
	}
	return lost
}

// isRepeated reports whether an item's name does not tell it from the others of its list.
func isRepeated(item, list *values.Node) bool {
	return slices.ContainsFunc(list.Items, func(other *values.Node) bool {
		return other != item && identity(other) == identity(item)
	})
}

func nameOf(item *values.Node) string {
	return cmp.Or(item.TextAt("name"), item.TextAt("metadata", "name"))
}

func hasName(item *values.Node) bool {
	return nameOf(item) != "" || strings.HasPrefix(item.Text, "-")
}

// identity takes an item with a name, or a flag, for the same one whatever its value.
func identity(item *values.Node) string {
	if !hasName(item) {
		return fmt.Sprint(item.Plain())
	}
	flag, _, _ := strings.Cut(item.Text, "=")
	return flag + nameOf(item)
}
