package review

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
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
	case object.Change != values.Changed && object.Outcome != deploy.Deleted:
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

// isGrave spots the outcomes that take an object away, or that fail the deployment.
func isGrave(outcome deploy.Outcome) bool { return outcome.Destroys() || outcome == deploy.Refused }

// countOutcomes calls say for each outcome but the plain one that some of the objects have, the worst first.
func countOutcomes(objects []objectdiff.Object, say func(n int, outcome string) string) (parts []string) {
	worstFirst := []deploy.Outcome{deploy.Refused, deploy.Deleted, deploy.Recreated, deploy.Left, deploy.Pending}
	for _, outcome := range worstFirst {
		if n := lists.Count(objects, func(object objectdiff.Object) bool { return object.Outcome == outcome }); n > 0 {
			parts = append(parts, say(n, outcomeWord(outcome)))
		}
	}
	return parts
}

// outcomeCounts is " (1 recreated, 2 not deployed yet)", for the outcomes that the app's own does not imply.
func (a App) outcomeCounts() string {
	news := lists.Filter(a.Objects, func(object objectdiff.Object) bool {
		return object.Outcome != deploy.Deleted || object.Change != values.Removed
	})
	parts := countOutcomes(news, func(n int, outcome string) string { return fmt.Sprint(n, " ", outcome) })
	if len(parts) == 0 {
		return ""
	}
	if a.awaitsSync() {
		return " (not deployed until somebody syncs)"
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// awaitsSync spots an app that is always deployed by hand. Its heading says so, and no note repeats it.
func (a App) awaitsSync() bool {
	return !slices.ContainsFunc(a.Objects, func(object objectdiff.Object) bool {
		return object.Outcome != deploy.Pending || object.Reason != deploy.SyncedByHand
	})
}

// graveOutcomes is "1 object is refused and 2 objects are deleted.", or "".
func (r Report) graveOutcomes() string { return sentence(r.outcomesOf(isGrave)) }

// expectedOutcomes counts the other outcomes, and the restarts.
func (r Report) expectedOutcomes() string {
	parts := r.outcomesOf(func(outcome deploy.Outcome) bool { return !isGrave(outcome) })
	restarts := lists.Count(lists.FlatMap(r.Apps, func(app App) diag.List { return app.Findings }), r.isCounted)
	parts = append(parts, agreeing(restarts, "workload restarts its pods", "workloads restart their pods"))
	return sentence(lists.Filter(parts, isSet))
}

func (r Report) outcomesOf(isWanted func(deploy.Outcome) bool) []string {
	counts := func(object objectdiff.Object) bool { return isWanted(object.Outcome) && !isRoutineHook(object) }
	objects := lists.FlatMap(r.Apps, func(app App) []objectdiff.Object { return lists.Filter(app.Objects, counts) })
	return countOutcomes(objects, func(n int, outcome string) string {
		return output.Count(n, "object") + " " + isOrAre(n) + " " + outcome
	})
}

// isRoutineHook spots an object that is made anew at every deployment.
func isRoutineHook(object objectdiff.Object) bool {
	return isRoutine(object) && object.Outcome == deploy.Recreated
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

func sentence(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return sentenceList(parts) + "."
}

// allNotes gives each reason for an outcome once, unless a finding does, and then the app's own notes.
func (a App) allNotes() []string {
	if a.awaitsSync() {
		return a.Notes
	}
	shown := lists.Filter(a.rows(), func(one row) bool { return one.fold == 0 })
	var reasons merger[objectdiff.Object]
	for _, object := range a.Objects {
		isShown := func(one row) bool { return one.Object == object.Object }
		tellsIt := func(f *diag.Finding) bool { return strings.Contains(f.Message, object.Reason) }
		if object.Reason != "" && slices.ContainsFunc(shown, isShown) && !slices.ContainsFunc(a.Findings, tellsIt) {
			reasons.add(fmt.Sprint(object.Outcome, object.Reason), object.Object, object)
		}
	}
	var notes []string
	for _, entry := range reasons.all {
		objects, outcome := firstFew(entry.apps, asIs), outcomeWord(entry.item.Outcome)
		verb := isOrAre(len(entry.apps))
		what := objects + " " + verb + " " + outcome
		if entry.item.Outcome == deploy.Pending && len(entry.apps) == len(a.Objects) {
			what = "Nothing is deployed yet"
		}
		notes = append(notes, what+", because "+entry.item.Reason+".")
	}
	return append(notes, a.Notes...)
}
