package risk

import (
	"cmp"
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

// loss is what the deletion of an object costs. fresh says what one that takes its place lacks, if anything.
type loss struct{ rule, cost, fresh, fix string }

// lossOf returns the zero loss for an object that can be made again.
func lossOf(object manifest.Object) loss {
	const markIt = "mark it to be kept, and deploy that first"
	switch kindOf(object) {
	case "PersistentVolumeClaim":
		return loss{
			rule: ClaimRemoved, fix: "keep the claim and its name, or back its data up first",
			cost: "its data is deleted, unless its volume is retained", fresh: "the new claim starts empty",
		}
	case "StatefulSet.apps":
		cost, fresh := statefulSetLoss(object)
		return loss{StatefulSetRemoved, cost, fresh, "keep the StatefulSet and its name, or move its data first"}
	case "CustomResourceDefinition.apiextensions.k8s.io":
		cost := fmt.Sprintf("every %s in the cluster is deleted", object.Text("spec", "names", "kind"))
		return loss{rule: CRDRemoved, cost: cost, fix: markIt}
	case "Namespace":
		return loss{rule: NamespaceRemoved, cost: "everything in it is deleted", fix: markIt}
	}
	if !mayHoldData(object) {
		return loss{}
	}
	return loss{
		rule: ResourceRemoved, fix: "keep the object and its name, or back its data up first",
		cost: "its controller may delete the data that it manages", fresh: "the new one starts without that data",
	}
}

// removal looks at an object that goes, or comes back as another one.
func (f *finder) removal(pair manifest.Pair, verdict deploy.Verdict) {
	old := pair.From
	lost := lossOf(old)
	if lost.rule == "" {
		return
	}
	found := risk{rule: lost.rule, severity: diag.Warning, fix: cmp.Or(verdict.Fix, lost.fix)}
	isKept, because := verdict.Outcome == deploy.Left, ""
	switch {
	case isKept && f.mayGoWithAnotherTool(old):
		isKept, lost.cost = false, lost.cost+"; only kustz apply would leave it"
	case isKept:
		lost.cost = "it stays in the cluster, because " + verdict.Text
	case verdict.IsSet():
		because = ", because " + verdict.Text
	}
	if !isKept && because == "" && deploy.KeepMark(old) != "" {
		found.fix = "its mark is not enough: deploy it with " + f.strictFate().KeepMark() + " first"
	}
	causes := f.causes(old)
	if pair.To != nil && sameObject(pair) || len(causes) == 0 {
		causes = causeOf(verdict.Reason)
	}
	found.message = fmt.Sprintf("%s is removed%s: %s", old.ID(), because, lost.cost)
	switch successor := f.successor(pair); {
	case verdict.Outcome == deploy.Recreated:
		found.message = fmt.Sprintf("%s is deleted and made anew%s: %s", old.ID(), because, lost.cost)
	case pair.To != nil && sameObject(pair) && isKept:
		found.message = fmt.Sprintf("%s is left behind: %s, and %s", old.ID(), lost.cost, cmp.Or(lost.fresh, "is made again"))
	case pair.To != nil && sameObject(pair):
		found.message = fmt.Sprintf("%s is deleted%s: %s", old.ID(), because, lost.cost)
	case successor != nil && lost.fresh != "":
		const message = "%s is replaced by %s: %s, and %s"
		found.message = fmt.Sprintf(message, old.ID(), newName(old, successor), lost.cost, lost.fresh)
		found.fix, causes = lost.fix, slices.Concat(causes, f.causes(successor))
	case isKept:
		found.severity, found.fix = diag.Info, "delete it yourself when you no longer need it"
	}
	f.report(found, causes)
}

// strictFate takes a kustz app for one that Flux or Argo CD deploys from its rendered folder, as it may be.
func (f *finder) strictFate() deploy.Fate {
	if f.Fate.Old.Tool == deploy.Kustz {
		return deploy.Under(deploy.AnyTool, true, !f.Fate.IsRemoved)
	}
	return f.Fate
}

func (f *finder) mayGoWithAnotherTool(old manifest.Object) bool {
	return f.Fate.Old.Tool == deploy.Kustz && f.strictFate().Removal(old).Outcome == deploy.Deleted
}

// interruption warns once of the workloads that stop although the change does not ask for that.
func (f *finder) interruption() {
	var stopped []string
	var why deploy.Verdict
	for i, pair := range f.Pairs {
		if f.displaced[i] && f.verdicts[i].Outcome.Destroys() && pair.From.Map("spec", "template", "spec") != nil {
			stopped, why = append(stopped, pair.From.ID().String()), f.verdicts[i]
		}
	}
	if len(stopped) > 0 {
		f.report(risk{
			rule: AppRecreated, severity: diag.Warning, fix: cmp.Or(why.Fix, "plan for the time without them"),
			message: fmt.Sprintf("all pods of %s stop at once, because %s", few(stopped, ", "), why.Text),
		}, causeOf(why.Reason))
	}
}

// isRecreated reports whether the tool is told to delete the object when it cannot update it.
func (f *finder) isRecreated(object manifest.Object) bool {
	i := slices.IndexFunc(f.Pairs, func(pair manifest.Pair) bool { return pair.To.ID() == object.ID() })
	return f.Fate.Forces(f.Pairs[i])
}

// recreation looks at an object that its tool deletes and makes anew, because the update is refused.
func (f *finder) recreation(pair manifest.Pair, changes []manifest.FieldChange) {
	f.forced[pair.To.ID()] = true
	if lost := lossOf(pair.From); lost.rule != "" {
		f.report(risk{
			rule: lost.rule, severity: diag.Warning, fix: "keep the old value, or back the data up first",
			message: fmt.Sprintf("%s cannot be updated, so it is deleted and made anew: %s", pair.From.ID(), lost.cost),
		}, f.causes(pair.To, fieldsOf(changes)...))
	}
}

func statefulSetLoss(set manifest.Object) (cost, fresh string) {
	switch {
	case len(set.Items("spec", "volumeClaimTemplates")) == 0:
		return "all its pods stop at once", "the new pods have other names"
	case set.Text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
		return "its pods stop and their claims are deleted", "the new pods start with empty volumes"
	}
	return "its pods stop and their claims are left behind", "the new pods start with empty volumes"
}

func newName(old, successor manifest.Object) string {
	id := successor.ID()
	if id.Name == old.ID().Name {
		return "one in the namespace " + id.Namespace
	}
	return id.Name
}
