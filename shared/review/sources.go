package review

import (
	"cmp"
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
)

// sourceContext is how many lines are quoted on each side of a cause.
const sourceContext = 2

// Prepare quotes the lines around each place that the app names, for the HTML file.
func (a *App) Prepare(r *secret.Redactor) {
	if len(a.Sources) > 0 {
		return // the app's own redactor has done it, and knew its files
	}
	wanted := map[diag.Origin]bool{}
	for _, origin := range a.origins() {
		for line := origin.Line - sourceContext; origin.Line > 0 && line <= origin.Line+sourceContext; line++ {
			wanted[diag.InFile(origin.Source).At(line, 0)] = true
		}
	}
	for _, origin := range slices.SortedFunc(maps.Keys(wanted), byPlace) {
		if text, ok := r.Quote(origin); ok {
			a.Sources = append(a.Sources, SourceLine{Origin: origin, Text: text})
		}
	}
}

func byPlace(a, b diag.Origin) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line))
}

func (a *App) origins() []diag.Origin {
	causes := lists.FlatMap(a.Objects, func(object objectdiff.Object) []manifest.Cause {
		ofFields := lists.FlatMap(object.Fields, func(field objectdiff.Field) []manifest.Cause { return field.Causes })
		return append(ofFields, object.Causes...)
	})
	edits := lists.Filter(a.Ineffective, func(edit Ineffective) bool { return !edit.IsUnread })
	return slices.Concat(
		lists.Map(causes, func(cause manifest.Cause) diag.Origin { return cause.Origin }),
		lists.Map(edits, func(edit Ineffective) diag.Origin { return edit.Origin }),
		lists.Map(a.Findings, func(finding *diag.Finding) diag.Origin { return finding.Origin }),
	)
}
