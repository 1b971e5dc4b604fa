package review

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/values"
)

// Take gives an app the outcomes of its objects, and lists the edits that its deployer ignores.
func (a *App) Take(judged risk.Judgement) {
	a.Objects, a.Sweeps = judged.Objects, judged.Sweeps
	for _, edit := range judged.Ignored {
		reason := "changes nothing in the cluster, because " + edit.Reason
		a.Ineffective = append(a.Ineffective, Ineffective{Key: edit.Key, Origin: edit.Origin, Reason: reason})
	}
}

// outcomeWord is an outcome as people read it. It is "" for the one that goes without saying.
func outcomeWord(outcome deploy.Outcome) string {
	return map[deploy.Outcome]string{
		deploy.Deleted: "deleted", deploy.Left: "left behind", deploy.Recreated: "recreated",
		deploy.Refused: "refused", deploy.Pending: "not deployed yet",
	}[outcome]
}

// wholeChange says what happens to an object as a whole, or is "" if its fields say it all.
func wholeChange(object objectdiff.Object) string {
	var words []string
	switch {
	case object.Replaces != "":
		words = []string{"replaces " + object.Replaces}
	case object.Change != values.Changed:
		words = []string{string(object.Change)}
	}
	if word := outcomeWord(object.Outcome); word != "" {
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}

// isRoutine spots the outcome of a hook, which is no news when only its version label changes.
func isRoutine(object objectdiff.Object) bool {
	return object.Change == values.Changed && len(object.Fields) > 0 &&
		(object.Outcome == deploy.Pending || object.Outcome == deploy.Recreated && object.Reason == "")
}

// outcomeCounts is ", 1 recreated and 2 not deployed yet", for the outcomes that the difference does not imply.
func (a App) outcomeCounts() string {
	var parts []string
	for _, outcome := range []deploy.Outcome{deploy.Refused, deploy.Deleted, deploy.Recreated, deploy.Left, deploy.Pending} {
		n := 0
		for _, object := range a.Objects {
			if object.Outcome == outcome && (outcome != deploy.Deleted || object.Change != values.Removed) {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", outcomeWord(outcome)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// allNotes gives each reason for an outcome once, and then the app's own notes.
func (a App) allNotes() []string {
	shown, _ := a.shown(false)
	var reasons merger[objectdiff.Object]
	for _, object := range a.Objects {
		isShown := func(one row) bool { return one.Object == object.Object }
		if object.Reason != "" && slices.ContainsFunc(shown, isShown) {
			reasons.add(fmt.Sprint(object.Outcome, object.Reason), object.Object, object)
		}
	}
	var notes []string
	for _, entry := range reasons.all {
		verb, objects := "is", firstFew(entry.apps, func(name string) string { return name })
		if len(entry.apps) > 1 {
			verb = "are"
		}
		notes = append(notes, fmt.Sprintf("%s %s %s, because %s.", objects, verb, outcomeWord(entry.item.Outcome), entry.item.Reason))
	}
	return append(notes, a.Notes...)
}
