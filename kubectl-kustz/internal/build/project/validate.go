package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/kubectl-kustz/internal/build/check"
	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
)

// Validate lists all that is wrong with the app's files, and with the objects that are built from them.
// It needs no key for encrypted files.
func (p *Project) Validate(ctx context.Context) Validation {
	_, findings := p.Check(ctx)
	return Validation{Findings: findings, Config: p.Spec.Origin}
}

// Check is Validate for a caller that also needs the objects. They are nil if the app does not build.
func (p *Project) Check(ctx context.Context) ([]manifest.Object, diag.List) {
	p.KeepEncrypted = true
	yaml, err := p.Build(ctx)
	if err != nil {
		return nil, diag.From(err).Sorted()
	}
	objects, err := Parse(yaml)
	if err != nil {
		return nil, diag.From(err)
	}
	app := check.App{Objects: objects, Cause: p.Cause, Stem: manifest.ID.Stem}
	return objects, slices.Concat(p.Findings, p.idlePatches(), p.replacedLists(objects), app.Findings()).Sorted()
}

// replacedLists finds the merge patches that discard a part of a list, because kustomize cannot merge it.
func (p *Project) replacedLists(objects []manifest.Object) (findings diag.List) {
	if len(p.Inputs.AllPatches()) == 0 {
		return nil
	}
	for _, object := range objects {
		id := object.ID()
		findings = append(findings, p.trace().Object(id).Discarded(func(field manifest.Field) diag.Origin {
			return manifest.FirstOrigin(p.App.Causes(id.Kind, id.Stem(), field))
		})...)
	}
	return findings
}

// idlePatches finds the patches whose target matches no object, which kustomize passes over without a word.
func (p *Project) idlePatches() (findings diag.List) {
	for _, patch := range p.Inputs.Patches {
		if patch.Target.Value == nil || p.namesGenerated(*patch.Target.Value) {
			continue
		}
		outcomes := p.trace().Patches
		i := slices.IndexFunc(outcomes, func(outcome kustomize.Patch) bool { return outcome.Origin == patch.Origin })
		// A shared patch is there for other apps, unless its target is nearly right.
		if i < 0 || outcomes[i].Matched || outcomes[i].Hint == "" && p.isShared(patch) {
			continue
		}
		hint := cmp.Or(outcomes[i].Hint, "correct the target, or move the patch to the environment that has the object")
		findings.Add(patch.Target.Warnf("idle-patch", "this target matches no object, so the patch changes nothing").
			Fix("%s", hint))
	}
	return findings
}

// namesGenerated spares the trace for the usual target: the kind of a generated object, with or without its name.
func (p *Project) namesGenerated(target types.Selector) bool {
	kind, name := target.Kind, target.Name
	if target.Kind, target.Name = "", ""; target != (types.Selector{}) {
		return false
	}
	return slices.ContainsFunc(p.App.Files, func(file generate.File) bool {
		return slices.ContainsFunc(file.Objects, func(object manifest.Object) bool {
			return object.ID().Kind == kind && (name == "" || object.ID().Name == name)
		})
	})
}

// isShared reports whether a patch comes from an extended file in another folder.
func (p *Project) isShared(patch inputs.Patch) bool {
	return p.Layers != nil && patch.Origin.Kind == diag.File && patch.Dir() != filepath.Dir(p.Spec.Origin.Source)
}
