package random

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// Rule is the name of the findings.
const Rule = "random-output"

// Findings returns one finding for each empty key, and one for each object that has fields with no such key.
// Only a value that will change, and that a key would fix, is a warning. templated is as in Field.Changes.
func Findings(fields []Field, templated bool) diag.List {
	// A checksum only follows the value that it is taken of.
	if causes := slices.DeleteFunc(slices.Clone(fields), Field.isChecksum); len(causes) > 0 {
		fields = causes
	}
	var groups [][]Field
	for _, field := range fields {
		i := slices.IndexFunc(groups, func(group []Field) bool { return group[0].sharesCause(field) })
		if i < 0 {
			groups = append(groups, []Field{field})
		} else {
			groups[i] = append(groups[i], field)
		}
	}
	return lists.Map(groups, func(group []Field) *diag.Finding { return finding(group, templated) })
}

func (f Field) isChecksum() bool {
	return f.Key == nil && strings.Contains(strings.ToLower(f.Field), "checksum")
}

func (f Field) sharesCause(other Field) bool {
	return f.KeptBy == other.KeptBy && f.Key.Equal(other.Key) && (f.Key != nil || f.Object == other.Object)
}

func finding(group []Field, templated bool) *diag.Finding {
	first := group[0]
	what := first.Field + " of " + first.Object
	if len(group) > 1 {
		what += " and " + output.Count(len(group)-1, "more field")
	}
	first.Origin.Via = ""
	found := &diag.Finding{Rule: Rule, Severity: diag.Info, Key: first.Key.String(), Origin: first.Origin}
	if first.Key == nil {
		found.Message = fmt.Sprintf("the chart makes up %s; %s", what, first.Fate(templated))
		return found.Fix("if that is not meant, look for a key that names an object of your own, such as existingSecret")
	}
	found.Message = fmt.Sprintf("%s is empty, so the chart makes up %s; %s", first.Key, what, first.Fate(templated))
	if first.Changes(templated) {
		found.Severity = diag.Warning
	}
	return found.Fix("set %s, or name a Secret of your own if the chart has a key for one", first.Key)
}

// Fate says in a clause what becomes of the made-up value when the release is deployed again.
func (f Field) Fate(templated bool) string {
	switch {
	case templated && f.KeptBy == ByLookup:
		return "it is new at every render, because the chart's lookup finds nothing where the tool runs helm template"
	case templated:
		return "it is new at every render"
	case f.KeptBy == ByLookup:
		return "the chart keeps the old value by lookup, which works under Helm and not under Argo CD"
	case f.KeptBy == ByInstall:
		return "it does so only at the install, which works under Helm and not under Argo CD"
	}
	return "it is new at every upgrade"
}
