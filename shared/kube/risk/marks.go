package risk

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
)

func annotation(object manifest.Object, name string) string {
	return strings.TrimSpace(object.Text("metadata", "annotations", name))
}

// mark is an annotation with a value, which only one tool obeys.
type mark struct{ name, value string }

const syncOptions = "argocd.argoproj.io/sync-options"

var (
	helmKeep     = mark{"helm.sh/resource-policy", "keep"}
	argoNoPrune  = mark{syncOptions, "Prune=false"}
	argoNoDelete = mark{syncOptions, "Delete=false"}
	argoForce    = mark{syncOptions, "Force=true"}
	fluxNoPrune  = mark{"kustomize.toolkit.fluxcd.io/prune", "disabled"}
	fluxForce    = mark{"kustomize.toolkit.fluxcd.io/force", "enabled"}
	kustzKeep    = mark{"kustz/keep", "true"}
)

func (m mark) String() string { return m.name + ": " + m.value }

func (m mark) isOn(object manifest.Object) bool {
	text := annotation(object, m.name)
	if m.name != syncOptions {
		return strings.EqualFold(text, m.value)
	}
	isOption := func(option string) bool { return strings.TrimSpace(option) == m.value }
	return slices.ContainsFunc(strings.Split(text, ","), isOption)
}

// isHook reports whether an object is made anew for each deployment, and never updated or pruned.
func (f *finder) isHook(object manifest.Object) bool {
	return annotation(object, "helm.sh/hook") != "" ||
		f.mayBe(ArgoCD) && annotation(object, "argocd.argoproj.io/hook") != ""
}

// isRecreated reports whether the tool is told to delete the object when it cannot update it.
func (f *finder) isRecreated(object manifest.Object) bool {
	return f.mayBe(ArgoCD) && argoForce.isOn(object) || f.mayBe(Flux) && fluxForce.isOn(object)
}

func (f *finder) mayBe(tool Tool) bool { return f.Tool == tool || f.Tool == AnyTool }

// isKept reports whether the tool is told not to delete an object. Where that may be any tool, each must be told.
func (f *finder) isKept(object manifest.Object) bool {
	if f.Tool == Helm {
		return helmKeep.isOn(object)
	}
	// Argo CD has one rule for an object that leaves its app, and another for an app that is deleted whole.
	keptByArgo := argoNoPrune.isOn(object)
	if !f.appStays() {
		keptByArgo = helmKeep.isOn(object) || argoNoDelete.isOn(object) || object.ID().Kind == "CustomResourceDefinition"
	}
	return (f.Tool == Flux || keptByArgo) && (f.Tool == ArgoCD || fluxNoPrune.isOn(object))
}

// keepMark spells what isKept asks for.
func (f *finder) keepMark() string {
	argo := argoNoPrune
	if !f.appStays() {
		argo = argoNoDelete
	}
	return map[Tool]string{
		Helm: helmKeep.String(), ArgoCD: argo.String(), Flux: fluxNoPrune.String(),
		AnyTool: fluxNoPrune.String() + " and " + argo.String(),
	}[f.Tool]
}

func (f *finder) appStays() bool {
	return slices.ContainsFunc(f.Pairs, func(pair manifest.Pair) bool { return pair.To != nil })
}

func hasAnyKeepMark(object manifest.Object) bool {
	marks := []mark{helmKeep, argoNoPrune, argoNoDelete, fluxNoPrune, kustzKeep}
	return slices.ContainsFunc(marks, func(m mark) bool { return m.isOn(object) })
}
