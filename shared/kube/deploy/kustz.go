package deploy

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
)

// kustz follows kubectl kustz apply --prune, as far as the files tell. The cluster may give it more to keep.
type kustz struct{ App }

func (k kustz) keeps(old manifest.Object, _ bool) Reason {
	if loss := Loss(old); loss != "" {
		return Reason{Text: "kustz apply never destroys " + loss}
	}
	if mark := KeepMark(old); mark != "" {
		return Reason{Text: "it is marked " + mark}
	}
	if slices.ContainsFunc(k.Keeps, func(name string) bool { return strings.EqualFold(name, old.ID().String()) }) {
		return Reason{Text: "the app lists it under keep"}
	}
	return Reason{}
}

func (kustz) keepMark(bool) string { return "kustz/keep: true" }

func (kustz) skips(manifest.Pair, bool) Reason { return Reason{} }

func (kustz) isHook(manifest.Object) bool { return false }

func (kustz) forces(pair manifest.Pair) bool {
	return pair.To.ID().Group == "batch" && pair.To.ID().Kind == "Job"
}

// kustz writes nothing unless the whole app has passed a dry run.
func (kustz) stopsAt(manifest.Object, manifest.Pair) bool { return true }

// Loss names the data that deleting an object is sure to destroy, or is "".
func Loss(object manifest.Object) string {
	switch object.Text("kind") {
	case "PersistentVolumeClaim", "PersistentVolume":
		return "the data on its volume"
	case "Namespace":
		return "everything in it"
	case "CustomResourceDefinition":
		return "every object of its kind"
	case "StatefulSet":
		deletesClaims := object.Text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
		if deletesClaims && object.Items("spec", "volumeClaimTemplates") != nil {
			return "the data on its claims"
		}
	}
	return ""
}
