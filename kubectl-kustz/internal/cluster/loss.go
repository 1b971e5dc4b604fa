package cluster

import (
	"fmt"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/kube/manifest"
)

// lossOf names the data that deleting an object destroys, or is "" if applying it again would bring all back.
func lossOf(live manifest.Object) string {
	switch live.Text("kind") {
	case "PersistentVolumeClaim", "PersistentVolume":
		return "the data on its volume"
	case "Namespace":
		return "everything in it"
	case "CustomResourceDefinition":
		return "every object of its kind"
	case "StatefulSet":
		deletesClaims := live.Text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
		if deletesClaims && live.Items("spec", "volumeClaimTemplates") != nil {
			return "the data on its claims"
		}
	}
	return ""
}

func holdsData(live manifest.Object) bool { return lossOf(live) != "" }

// immutableHint says what to do about a field that cannot change, and what that costs.
func immutableHint(live manifest.Object) string {
	id := live.ID()
	if holdsData(live) {
		return fmt.Sprintf("put the old value back; "+
			"deleting %s would destroy %s, so back that up before you make it anew", id, lossOf(live))
	}
	cost := ""
	switch {
	case !scheme.Scheme.IsGroupRegistered(id.Group):
		cost = "; its controller may then destroy the data that it manages"
	case id.IsConfig():
		cost = "; that destroys any data in it that the app does not have"
	case id.Kind == "Service":
		cost = "; that gives up its addresses"
	case id.Kind == "Pod" || live.Map("spec", "template") != nil:
		cost = "; that stops its pods, and destroys the data that only they hold"
	}
	return fmt.Sprintf("put the old value back, or delete %s and apply again%s", id, cost)
}
