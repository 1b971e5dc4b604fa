package deploy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
)

const (
	argoHook = "argocd.argoproj.io/hook"
	argoWave = "argocd.argoproj.io/sync-wave"
)

var (
	argoNoPrune  = mark{syncOptions, "Prune=false"}
	argoNoDelete = mark{syncOptions, "Delete=false"}
	argoForce    = mark{syncOptions, "Force=true"}
	argoReplace  = mark{syncOptions, "Replace=true"}

	argoExtraneous = mark{compareOptions, "IgnoreExtraneous"}
)

// argoCD follows the application controller, and pkg/sync of gitops-engine, with which it syncs.
type argoCD struct{ App }

// option returns an object's own value for a sync option, or else the Application's.
func (a argoCD) option(object manifest.Object, name string) (value string, why Reason) {
	for _, option := range items(object.Text("metadata", "annotations", syncOptions)) {
		if value, found := strings.CutPrefix(option, name+"="); found {
			return value, Reason{Text: "it is marked " + mark{syncOptions, option}.String()}
		}
	}
	for _, option := range a.Sync.Options {
		if value, found := strings.CutPrefix(option, name+"="); found {
			const text = " has the option %s, which counts from Argo CD 3.4"
			return value, Reason{Text: a.name() + fmt.Sprintf(text, option), Origin: a.Sync.OptionsAt}
		}
	}
	return "", Reason{}
}

// keeps follows pruneObject, and shouldBeDeleted in controller/appcontroller.go.
func (a argoCD) keeps(old manifest.Object, isTeardown bool) Reason {
	name := "Prune"
	if isTeardown {
		name = "Delete"
	}
	switch value, why := a.option(old, name); {
	case isCRD(old) && (isTeardown || !a.mayTrack(old)):
		return Reason{Text: "Argo CD deletes no CRD"}
	case value == "false":
		return why
	case isTeardown:
		return marked([]mark{helmKeep}, old)
	}
	return Reason{}
}

// mayTrack is for a CRD. GenerateManifests in the repo server marks none, but its chart may give it the label.
func (a argoCD) mayTrack(crd manifest.Object) bool {
	return a.Tool != ArgoCD ||
		a.Sync.TracksByLabel && crd.Text("metadata", "labels", "app.kubernetes.io/instance") == a.Object.ID().Name
}

func (argoCD) keepMark(isTeardown bool) string {
	if isTeardown {
		return argoNoDelete.String()
	}
	return argoNoPrune.String()
}

// skips follows getSyncTasks.
func (a argoCD) skips(pair manifest.Pair, _ bool) Reason {
	switch {
	case argoPhase(pair.To) < 0 && a.isHook(pair.To):
		return Reason{Text: "a sync runs no " + strings.Join(argoEvents(pair.To), " or ") + " hook"}
	case argoPhase(pair.To) < 0:
		return Reason{Text: "it is marked " + mark{argoHook, "Skip"}.String()}
	}
	return Reason{}
}

// argoEvents lists the events of a hook. Argo CD's own annotation wins over Helm's.
func argoEvents(object manifest.Object) []string {
	if own := items(object.Text("metadata", "annotations", argoHook)); len(own) > 0 {
		return own
	}
	return slices.DeleteFunc(HookEvents(object), func(event string) bool { return event == "crd-install" })
}

// argoPhase counts from 0 for PreSync. It is -1 for a hook that is no part of a sync that works.
func argoPhase(object manifest.Object) int {
	events := argoEvents(object)
	has := func(names ...string) bool {
		return slices.ContainsFunc(events, func(event string) bool { return slices.Contains(names, event) })
	}
	switch {
	case has("PreSync", "pre-install", "pre-upgrade"):
		return 0
	case len(events) == 0 || has("Sync"):
		return 1
	case has("PostSync", "post-install", "post-upgrade"):
		return 2
	}
	return -1
}

// An object that is marked Skip is never applied, and is still pruned.
func (argoCD) isHook(object manifest.Object) bool {
	events := argoEvents(object)
	return len(events) > 0 && !slices.Equal(events, []string{"Skip"})
}

// deletesHook reports whether a hook goes with its app. To Argo CD, one that it has made is an object like any other.
func (a App) deletesHook(hook manifest.Object) bool { return a.Tool == ArgoCD && argoPhase(hook) >= 0 }

// forces follows applyObject. Force is read from objects alone, and kubectl knows no force on the server's side.
func (a argoCD) forces(pair manifest.Pair) bool {
	return marked([]mark{argoForce}, pair.From, pair.To).IsSet() && !a.appliesOnServer(pair)
}

func (a argoCD) usesReplace(pair manifest.Pair) bool {
	return slices.Contains(a.Sync.Options, argoReplace.value) || marked([]mark{argoReplace}, pair.From, pair.To).IsSet()
}

// replaces tells why each sync deletes an object and makes it anew, as kubectl replace --force does.
func (a argoCD) replaces(pair manifest.Pair) Reason {
	isForced := a.usesReplace(pair) && marked([]mark{argoForce}, pair.From, pair.To).IsSet()
	if !isForced || isCRD(pair.To) || isNamespace(pair.To) || pair.From == nil || isSame(pair) {
		return Reason{}
	}
	return Reason{Text: "it is synced with Force=true and Replace=true", Fix: "remove Force=true, and merge that first"}
}

func (a argoCD) appliesOnServer(pair manifest.Pair) bool {
	value, _ := a.option(pair.To, "ServerSideApply")
	return value == "true" && !a.usesReplace(pair)
}

// A sync goes on with the wave of a refused object, and then stops. Each wave prunes first.
func (a argoCD) stopsAt(refused manifest.Object, other manifest.Pair) bool {
	return a.compareSteps(other, manifest.Pair{To: refused}) > 0
}

// compareSteps orders two changes by their phases and waves.
func (a argoCD) compareSteps(first, second manifest.Pair) int {
	step := func(pair manifest.Pair) []int {
		object := pair.To
		if object == nil {
			if value, _ := a.option(pair.From, "PruneLast"); value == "true" {
				return []int{argoPhase(pair.From), math.MaxInt}
			}
			object = pair.From
		}
		marks := object.Map("metadata", "annotations")
		wave, _ := strconv.Atoi(cmp.Or(marks.Text(argoWave), marks.Text("helm.sh/hook-weight"))) // or else 0
		return []int{argoPhase(object), wave}
	}
	return slices.Compare(step(first), step(second))
}

// applicationSet follows Reconcile in its controller. Its objects are Applications, and it reads no mark on them.
type applicationSet struct{ App }

func (applicationSet) keeps(manifest.Object, bool) Reason { return Reason{} }

func (applicationSet) keepMark(bool) string { return "preserveResourcesOnDeletion: true" }

func (s applicationSet) skips(pair manifest.Pair, _ bool) Reason {
	if pair.From == nil {
		return Reason{}
	}
	return s.Sync.NoUpdate
}

func (applicationSet) isHook(manifest.Object) bool { return false }

func (applicationSet) forces(manifest.Pair) bool { return false }

func (applicationSet) stopsAt(manifest.Object, manifest.Pair) bool { return false }
