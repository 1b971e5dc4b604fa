package deploy

import "kustz-valtrace/shared/kube/manifest"

var (
	argoNoPrune  = mark{syncOptions, "Prune=false"}
	argoNoDelete = mark{syncOptions, "Delete=false"}
	argoForce    = mark{syncOptions, "Force=true"}
)

// argoCD follows the application controller, and gitops-engine with which it syncs.
type argoCD struct{}

func (argoCD) keeps(old manifest.Object, isTeardown bool) Reason {
	switch {
	case !isTeardown:
		return marked([]mark{argoNoPrune}, old)
	case isCRD(old):
		return Reason{Text: "Argo CD deletes no CRD with its Application"}
	}
	return marked([]mark{argoNoDelete, helmKeep}, old)
}

func (argoCD) keepMark(isTeardown bool) string {
	if isTeardown {
		return argoNoDelete.String()
	}
	return argoNoPrune.String()
}

func (argoCD) skips(manifest.Pair, bool) Reason { return Reason{} }

func (argoCD) isHook(object manifest.Object) bool {
	return helm{}.isHook(object) || object.Text("metadata", "annotations", "argocd.argoproj.io/hook") != ""
}

func (argoCD) forces(pair manifest.Pair) bool { return argoForce.isOn(pair.To) }

func (argoCD) stopsAt(manifest.Object, manifest.Pair) bool { return false }
