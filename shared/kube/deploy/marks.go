package deploy

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
)

// mark is an annotation with a value, which only one tool obeys.
type mark struct{ name, value string }

const (
	fluxDomain     = "kustomize.toolkit.fluxcd.io/"
	operatorDomain = "fluxcd.controlplane.io/"
	syncOptions    = "argocd.argoproj.io/sync-options"
	compareOptions = "argocd.argoproj.io/compare-options"
)

func (m mark) String() string { return m.name + ": " + m.value }

func (m mark) isOn(object manifest.Object) bool {
	isValue := func(text string) bool { return strings.EqualFold(strings.TrimSpace(text), m.value) }
	text := object.Text("metadata", "annotations", m.name)
	switch {
	case m.name == syncOptions || m.name == compareOptions:
		return slices.Contains(items(text), m.value)
	case strings.HasPrefix(m.name, fluxDomain) || strings.HasPrefix(m.name, operatorDomain):
		return isValue(text) || isValue(object.Text("metadata", "labels", m.name))
	}
	return isValue(text)
}

// items splits an annotation that holds a list.
func items(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' || r == '\n' })
}

// marked names the first of some marks that any of the objects has. An object may be nil.
func marked(marks []mark, objects ...manifest.Object) Reason {
	for _, m := range marks {
		if slices.ContainsFunc(objects, m.isOn) {
			return Reason{Text: "it is marked " + m.String()}
		}
	}
	return Reason{}
}

// KeepMark returns a mark of any tool that tells it not to delete an object, or "". It is for whoever would rather
// keep too much, so it also reads labels, in any letter case.
func KeepMark(object manifest.Object) string {
	for _, m := range []mark{
		{"kustz/keep", "true"}, helmKeep, fluxNoPrune, argoNoPrune, argoNoDelete,
		{syncOptions, "Prune=confirm"}, {syncOptions, "Delete=confirm"},
	} {
		written := object.Text("metadata", "annotations", m.name) + "," + object.Text("metadata", "labels", m.name)
		if slices.ContainsFunc(items(written), func(item string) bool { return strings.EqualFold(item, m.value) }) {
			return m.String()
		}
	}
	return ""
}
