package generate

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
)

// reference is a use of a ConfigMap or a Secret, or of one key of it.
type reference struct {
	at              spec.Place
	kind, name, key string
	optional        bool
}

// checkReference checks a reference against the generators. An object that none of them makes may exist elsewhere.
func (g *generator) checkReference(ref reference) {
	target := g.inputs.Generator(ref.kind, ref.name)
	if target == nil {
		for _, other := range g.inputs.Generators {
			if other.Kind == ref.kind && oneTypoApart(ref.name, other.Name.Value) &&
				!g.inResources(ref.kind, ref.name) {
				g.findings.Add(ref.at.Warnf("near-name", "this file makes no %s %s", ref.kind, ref.name).
					See(other.Origin, other.Name.Value+" is generated here").Fix("did you mean %s?", other.Name.Value))
			}
		}
		return
	}
	if ref.key == "" || ref.optional || target.Partial || target.Entries[ref.key] != nil {
		return
	}
	finding := ref.at.Errorf("missing-key", "the %s %s has no key %s", ref.kind, ref.name, ref.key).
		See(target.Origin, "it is generated here").Fix("add the key, or choose one that kubectl kustz trace lists")
	if near, ok := diag.Nearest(ref.key, slices.Sorted(maps.Keys(target.Entries))); ok {
		finding.Hint = "did you mean " + near + "?"
	}
	g.errorUnlessPatched(ref.kind, ref.name, finding)
}

// oneTypoApart reports whether two names differ by one letter, or by two neighbours that changed places.
// It is stricter than diag.Nearest, because shop-db beside shop-tls is no mistake.
func oneTypoApart(a, b string) bool {
	for i := range len(a) - 1 {
		if a != b && strings.HasPrefix(b, a[:i]) && b[i:] == a[i+1:i+2]+a[i:i+1]+a[i+2:] {
			return true
		}
	}
	return levenshtein.ComputeDistance(a, b) == 1
}

func (g *generator) inResources(kind, name string) bool {
	for _, resource := range g.inputs.Resources {
		for _, object := range resource.Objects {
			if object.TextAt("kind") == kind && object.TextAt("metadata", "name") == name {
				return true
			}
		}
	}
	return false
}

// patched reports whether a patch may change an object, and so put right what looks wrong here.
func (g *generator) patched(kind, name string) bool {
	return slices.ContainsFunc(g.inputs.AllPatches(), func(patch inputs.Patch) bool {
		return patch.MayChange(kind) && patch.MayName(name)
	})
}

// errorUnlessPatched reports an error about an object, as a warning if it is patched.
func (g *generator) errorUnlessPatched(kind, name string, finding *diag.Finding) {
	if g.patched(kind, name) {
		finding.Severity = diag.Warning
	}
	g.findings.Add(finding)
}
