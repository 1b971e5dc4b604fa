package cluster

import (
	"fmt"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

func holdsData(live manifest.Object) bool { return deploy.Loss(live) != "" }

// immutableHint says what to do about a field that cannot change, and what that costs.
func immutableHint(live manifest.Object) string {
	id := live.ID()
	if holdsData(live) {
		return fmt.Sprintf("put the old value back; "+
			"deleting %s would destroy %s, so back that up before you make it anew", id, deploy.Loss(live))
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
