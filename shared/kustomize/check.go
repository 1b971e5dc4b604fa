package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/sops"
)

// The rules of Check.
const (
	RuleUnmatchedPatch = "unmatched-patch"
	RuleField          = "kubernetes-field"
)

// Check finds the patches that match nothing, the lists that a patch replaces, and the fields that the API server
// would not decode, each at its line.
func Check(objects []Object, patches []Patch) (findings diag.List) {
	for _, patch := range patches {
		if !patch.Matched {
			findings.Add(diag.Warnf(patch.Origin, "this patch matches no object").
				Under(RuleUnmatchedPatch, "").
				Fix("%s", cmp.Or(patch.Hint, "check its target; a patch reaches only what its own kustomization builds")))
		}
	}
	manifests := make([]manifest.Object, len(objects))
	for i, object := range objects {
		manifests[i] = object.Manifest()
		findings = slices.Concat(findings, object.Discarded(nil), object.discardedValues(), object.quotedArguments())
	}
	checker := strict.New(manifests...)
	for i, object := range manifests {
		for _, problem := range checker.Check(object) {
			node, _ := objects[i].At(problem.Field)
			// What a variable or a key will make of a value is not known.
			if problem.Kind == strict.WrongType && (strings.Contains(node.Text, "${") || sops.IsCiphertext(node.Text)) {
				continue
			}
			id := objects[i].ID()
			findings.Add(diag.Warnf(node.Origin, "%s: %s", id, problem).
				Under(RuleField, id.String()+" "+problem.Field.String()).
				Fix("%s", problem.Hint()))
		}
	}
	return findings
}
