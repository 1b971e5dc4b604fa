package risk

import (
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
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

// removal looks at an object that goes, or comes back under another name.
func (f *finder) removal(pair manifest.Pair) {
	old := pair.From
	lost := lossOf(old)
	if lost.rule == "" {
		return
	}
	found := risk{rule: lost.rule, severity: diag.Warning, fix: lost.fix}
	isKept := f.isKept(old) || f.Left[old.ID()]
	switch {
	case f.Left[old.ID()]:
		lost.cost = "it leaves the app and stays in the cluster, because no CRD of a crds/ folder is deleted"
	case isKept:
		lost.cost = "it stays in the cluster, because it is marked to be kept"
	case hasAnyKeepMark(old):
		found.fix = "its mark is not enough: deploy it with " + f.keepMark() + " first"
	}
	causes := f.causes(old)
	found.message = fmt.Sprintf("%s is removed: %s", old.ID(), lost.cost)
	if successor := f.successor(pair); successor != nil && lost.fresh != "" {
		const message = "%s is replaced by %s: %s, and %s"
		found.message = fmt.Sprintf(message, old.ID(), newName(old, successor), lost.cost, lost.fresh)
		found.fix, causes = lost.fix, slices.Concat(causes, f.causes(successor))
	} else if isKept {
		found.severity, found.fix = diag.Info, "delete it yourself when you no longer need it"
	}
	f.report(found, causes)
}

// recreation looks at an object that its tool deletes and makes anew, because the update is refused.
func (f *finder) recreation(pair manifest.Pair, changes []manifest.FieldChange) {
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
