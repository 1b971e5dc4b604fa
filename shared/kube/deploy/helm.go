package deploy

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
)

var helmKeep = mark{"helm.sh/resource-policy", "keep"}

// helm follows the actions in Helm's pkg/action, and Update in pkg/kube.
type helm struct{ App }

func (helm) keeps(old manifest.Object, _ bool) Reason { return marked([]mark{helmKeep}, old) }

func (helm) keepMark(bool) string { return helmKeep.String() }

func (h helm) skips(pair manifest.Pair, isInstall bool) Reason {
	action, noHooks, events := "upgrade", h.NoUpgradeHooks, HookEvents(pair.To)
	if isInstall {
		action, noHooks = "install", h.NoInstallHooks
	}
	switch {
	case len(events) == 0 || isTest(pair.To) && h.Tests.runs(pair.To.ID().Name):
		return Reason{}
	case slices.Contains(events, "pre-"+action) || slices.Contains(events, "post-"+action):
		return noHooks
	case isTest(pair.To):
		return Reason{Text: onlyInTests}
	}
	return Reason{Text: "an " + action + " runs no " + strings.Join(events, " or ") + " hook"}
}

func (helm) isHook(object manifest.Object) bool { return len(HookEvents(object)) > 0 }

func (helm) forces(manifest.Pair) bool { return false }

// Helm goes on with the other updates, and then gives up before it deletes anything.
func (h helm) stopsAt(_ manifest.Object, other manifest.Pair) bool {
	return other.To == nil || h.RollsBack
}

const onlyInTests = "it is made only when the release's tests are run"

// Tests says which of a chart's tests follow each install and upgrade. The zero Tests is none.
type Tests struct {
	Enabled bool
	// Only and Except hold names. An empty Only stands for all.
	Only, Except []string
}

func (t Tests) runs(name string) bool {
	return t.Enabled && !slices.Contains(t.Except, name) && (len(t.Only) == 0 || slices.Contains(t.Only, name))
}

func isTest(object manifest.Object) bool {
	return slices.ContainsFunc(HookEvents(object), func(event string) bool {
		return event == "test" || event == "test-success"
	})
}

// HookEvents lists the events at which Helm makes an object, such as pre-install. It is empty for what is no hook.
func HookEvents(object manifest.Object) []string {
	return items(strings.ToLower(object.Text("metadata", "annotations", "helm.sh/hook")))
}
