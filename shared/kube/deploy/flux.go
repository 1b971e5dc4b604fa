package deploy

import (
	"strings"

	"kustz-valtrace/shared/kube/manifest"
)

var (
	fluxNoPrune      = mark{fluxDomain + "prune", "disabled"}
	fluxNoReconcile  = mark{fluxDomain + "reconcile", "disabled"}
	fluxIgnore       = mark{fluxDomain + "ssa", "Ignore"}
	fluxIfNotPresent = mark{fluxDomain + "ssa", "IfNotPresent"}
	fluxForce        = mark{fluxDomain + "force", "enabled"}

	operatorNoPrune = mark{operatorDomain + "prune", "disabled"}
	operatorForce   = mark{operatorDomain + "force", "enabled"}
)

// flux follows kustomize-controller, and the package ssa with which it applies.
type flux struct{}

func (flux) keeps(old manifest.Object, _ bool) Reason {
	return marked([]mark{fluxNoPrune}, old)
}

// idleMark explains a deletion in spite of a mark. Flux reads it from the object in the cluster, and never writes it.
func (a App) idleMark(old manifest.Object) Reason {
	mark := marked([]mark{fluxNoReconcile, fluxIgnore}, old)
	if a.Tool != Flux || !mark.IsSet() {
		return Reason{}
	}
	return Reason{
		Text: mark.Text + " only in git, which does not protect what Flux has made before",
		Fix:  "first merge " + fluxNoPrune.String() + " in place of that mark",
	}
}

func (flux) keepMark(bool) string { return fluxNoPrune.String() }

// Flux never writes an object that tells it to keep away, so such a mark of the old side is not in the cluster.
func (flux) skips(pair manifest.Pair, _ bool) Reason {
	marks := []mark{fluxNoReconcile, fluxIgnore}
	if pair.From != nil {
		marks = append(marks, fluxIfNotPresent)
	}
	return marked(marks, pair.To)
}

func (flux) isHook(manifest.Object) bool { return false }

func (flux) forces(pair manifest.Pair) bool {
	return fluxForce.isOn(pair.From) || fluxForce.isOn(pair.To)
}

// Flux tries a whole stage in a dry run before it applies any of it, and prunes after the last.
func (flux) stopsAt(refused manifest.Object, other manifest.Pair) bool {
	return other.To == nil || fluxStage(other.To) >= fluxStage(refused)
}

func fluxStage(object manifest.Object) int {
	switch kind := object.ID().Kind; {
	case isCRD(object) || isNamespace(object) || kind == "ClusterRole":
		return 0
	case strings.HasSuffix(kind, "Class"):
		return 1
	}
	return 2
}

// fluxOperator applies with the same package, and has marks of its own.
type fluxOperator struct{ flux }

func (fluxOperator) keeps(old manifest.Object, _ bool) Reason {
	return marked([]mark{operatorNoPrune}, old)
}

func (fluxOperator) keepMark(bool) string { return operatorNoPrune.String() }

func (fluxOperator) skips(manifest.Pair, bool) Reason { return Reason{} }

func (fluxOperator) forces(pair manifest.Pair) bool {
	return operatorForce.isOn(pair.From) || operatorForce.isOn(pair.To)
}
