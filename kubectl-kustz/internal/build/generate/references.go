package generate

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// reference is a use of a ConfigMap or a Secret, or of one key of it.
type reference struct {
	at              spec.Place
	kind, name, key string
	optional        bool
}

// keyReference returns the key that a variable reads. Its kind is "" for a variable that reads none.
func keyReference(from *corev1.EnvVarSource, at spec.Place) reference {
	if ref := from.SecretKeyRef; ref != nil {
		return reference{at, inputs.Secret, ref.Name, ref.Key, is(ref.Optional, true)}
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		return reference{at, inputs.ConfigMap, ref.Name, ref.Key, is(ref.Optional, true)}
	}
	return reference{}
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
	g.errorUnlessPatched(ref.kind, ref.name, finding.Suggest(ref.key, lists.Keys(target.Entries)))
}

// oneTypoApart reports whether two names differ by one letter, or by two neighbours that changed places.
// It is stricter than diag.Nearest, because shop-db beside shop-tls is no mistake.
func oneTypoApart(a, b string) bool {
	return a != b && diag.Swapped(a, b) != "" || levenshtein.ComputeDistance(a, b) == 1
}

func (g *generator) inResources(kind, name string) bool {
	return slices.ContainsFunc(g.inputs.Objects(), func(object *values.Node) bool {
		return object.TextAt("kind") == kind && object.TextAt("metadata", "name") == name
	})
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

// checkNameReferences checks generatorOptions.references, which kustomize would pass over if they were incomplete.
func (g *generator) checkNameReferences() {
	for _, reference := range g.spec.GeneratorOptions.References {
		g.require(reference.Kind, "add the kind of the object that holds the name, such as ServiceMonitor")
		g.require(reference.To, "add to: Secret, or to: ConfigMap")
		const example = "spec/endpoints/basicAuth/password/name"
		if g.require(reference.Path, "add the path of the field, such as "+example) {
			first, _, _ := strings.Cut(reference.Path.Value, "/")
			if strings.Contains(first, ".") || strings.Contains(reference.Path.Value, "[") {
				g.findings.Add(reference.Path.Errorf("path", "this path needs slashes between its keys, and no indexes").
					Fix("write it like %s", example))
			}
		}
	}
}
