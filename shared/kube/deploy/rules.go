package deploy

import "kustz-valtrace/shared/kube/manifest"

// rules are all that sets one deployer apart. Each is given objects as the cluster has them, or will have them.
type rules interface {
	// keeps tells why an object is not deleted when it leaves its app or, with isTeardown, when the app is deleted.
	keeps(old manifest.Object, isTeardown bool) Reason
	// keepMark spells the mark that would keep it.
	keepMark(isTeardown bool) string
	// skips tells why an object is not written. pair.From may be nil. isInstall is true for an app that starts anew.
	skips(pair manifest.Pair, isInstall bool) Reason
	// isHook reports whether an object is made anew for each deployment, and never updated or pruned.
	isHook(object manifest.Object) bool
	// forces reports whether an object is deleted and made anew if its update is refused.
	forces(pair manifest.Pair) bool
	// stopsAt reports whether the refusal of one object keeps the change of another from the cluster.
	stopsAt(refused manifest.Object, other manifest.Pair) bool
}

func (a App) rules() rules {
	switch a.Tool {
	case Helm:
		return helm{a}
	case Flux:
		return flux{}
	case FluxOperator:
		return fluxOperator{}
	case ArgoCD:
		return argoCD{a}
	case ApplicationSet:
		return applicationSet{a}
	case Kustz:
		return kustz{a}
	}
	return anyTool{}
}

// anyTool takes the worse of Flux and Argo CD for each deletion.
type anyTool struct{ argoCD }

func (t anyTool) keeps(old manifest.Object, isTeardown bool) Reason {
	if !t.argoCD.keeps(old, isTeardown).IsSet() || !(flux{}).keeps(old, isTeardown).IsSet() {
		return Reason{}
	}
	return Reason{Text: "it is marked to be kept"}
}

func (t anyTool) keepMark(isTeardown bool) string {
	return flux{}.keepMark(isTeardown) + " and " + t.argoCD.keepMark(isTeardown)
}

func (anyTool) skips(pair manifest.Pair, _ bool) Reason {
	if isTest(pair.To) && len(HookEvents(pair.To)) == 1 {
		return Reason{Text: onlyInTests}
	}
	return Reason{}
}

func (t anyTool) forces(pair manifest.Pair) bool { return t.argoCD.forces(pair) || flux{}.forces(pair) }

func (anyTool) stopsAt(manifest.Object, manifest.Pair) bool { return false }

func isCRD(object manifest.Object) bool {
	return object.ID().Kind == "CustomResourceDefinition" && object.ID().Group == "apiextensions.k8s.io"
}

func isNamespace(object manifest.Object) bool {
	return object.ID().Kind == "Namespace" && object.ID().Group == ""
}
