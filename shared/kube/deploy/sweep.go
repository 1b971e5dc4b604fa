package deploy

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// Sweep is a Namespace or a CRD that is deleted.
// Kubernetes deletes all that is in it, or of its kind, whatever its marks.
type Sweep struct {
	// Namespace is set for the one, and Group and Kind for the other.
	Namespace, Group, Kind string
	// Retired is set if the CRD stays, and only stops serving these versions. That deletes nothing.
	Retired []string
	// Object is KIND/NAME, and Outcome is Deleted or Recreated.
	Object  string
	Outcome Outcome
	Origin  diag.Origin
}

// SweepOf returns false for an object that takes no others with it.
func SweepOf(object manifest.Object, outcome Outcome, at diag.Origin) (Sweep, bool) {
	sweep := Sweep{Object: object.ID().String(), Outcome: outcome, Origin: at}
	switch {
	case isNamespace(object):
		sweep.Namespace = object.ID().Name
	case isCRD(object):
		_, sweep.Group, _ = strings.Cut(object.ID().Name, ".")
		sweep.Kind = object.Text("spec", "names", "kind")
	}
	return sweep, outcome.Destroys() && sweep.Namespace+sweep.Kind != ""
}

// RetirementOf returns false unless the pair is a CRD that stops serving a version.
func RetirementOf(pair manifest.Pair) (Sweep, bool) {
	if !isCRD(pair.From) || !isCRD(pair.To) {
		return Sweep{}, false
	}
	served := func(crd manifest.Object) (names []string) {
		for _, version := range crd.Items("spec", "versions") {
			if version["served"] == true {
				names = append(names, version.Text("name"))
			}
		}
		return names
	}
	sweep, _ := SweepOf(pair.To, Applied, diag.Origin{})
	now := served(pair.To)
	sweep.Retired = slices.DeleteFunc(served(pair.From), func(name string) bool { return slices.Contains(now, name) })
	return sweep, len(sweep.Retired) > 0
}

// Retires reports whether an object, which may be nil, is written in a version that is no longer served.
func (s Sweep) Retires(object manifest.Object) bool {
	kind := object.GroupVersionKind()
	return kind.Group == s.Group && kind.Kind == s.Kind && slices.Contains(s.Retired, kind.Version)
}

// Takes reports whether an object goes with it. namespace is the object's, if it names none.
func (s Sweep) Takes(id manifest.ID, namespace string) bool {
	if s.Namespace == "" {
		return id.Group == s.Group && id.Kind == s.Kind && s.Retired == nil
	}
	return !manifest.IsClusterWide(id) && cmp.Or(id.Namespace, namespace) == s.Namespace
}

// swept is the verdict on an object that goes with another. old may be nil.
func (f Fate) swept(old manifest.Object) (Verdict, bool) {
	for _, sweep := range f.Sweeps {
		if old != nil && sweep.Takes(old.ID(), f.Old.Namespace) {
			fix := "keep " + sweep.Object + ": first merge a mark that keeps it, or move what depends on it elsewhere"
			return Verdict{sweep.Outcome, Reason{Text: sweep.Object + " is deleted", Fix: fix, Origin: sweep.Origin}}, true
		}
	}
	return Verdict{}, false
}
