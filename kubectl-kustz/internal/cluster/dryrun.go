package cluster

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// fieldManager is our name in an object's managedFields.
const fieldManager = "kustz"

func applyOptions(force, dryRun bool) metav1.PatchOptions {
	return metav1.PatchOptions{
		FieldManager:    fieldManager,
		FieldValidation: metav1.FieldValidationStrict,
		Force:           &force,
		DryRun:          dryRunOption(dryRun),
	}
}

func dryRunOption(dryRun bool) []string {
	if dryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

func apply(
	ctx context.Context, resource dynamic.ResourceInterface, object manifest.Object, options metav1.PatchOptions,
) (manifest.Object, error) {
	body, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	return client.Retried(ctx, func() (manifest.Object, error) {
		return client.Plain(resource.Patch(ctx, object.ID().Name, types.ApplyPatchType, body, options))
	})
}

// dryRunAll finds the steps' results, and reports the refusals that no earlier step can cure.
func (p *Plan) dryRunAll(ctx context.Context, steps []*Step) error {
	err := parallel(ctx, steps, func(s *Step) error {
		s.refusal = p.dryRun(ctx, s)
		if p.mustReplace(s) {
			s.refusal = p.dryRunReplacement(ctx, s)
		}
		if s.refusal != nil && unanswered(s.refusal) {
			return p.client.explain(s.refusal, "apply "+s.ID.String())
		}
		return p.findPrevious(ctx, s)
	})
	if err != nil {
		return err
	}
	var findings diag.List
	for _, s := range steps {
		if s.refusal == nil {
			continue
		}
		if first := p.prerequisite(s, s.refusal); first != nil {
			s.postpone(first)
		} else {
			findings.Add(p.rejection(s, s.refusal))
		}
	}
	return findings.Sorted().Err()
}

// dryRun finds the step's result. Where fields conflict, that is the result of taking them over.
func (p *Plan) dryRun(ctx context.Context, s *Step) (err error) {
	resource := p.client.In(s.kind, s.ID.Namespace)
	s.Result, err = apply(ctx, resource, s.Desired, applyOptions(false, true))
	s.conflicts = conflictsIn(err)
	switch {
	case s.takeover.needed() && (err == nil || s.conflicts != nil || apierrors.IsInvalid(err)):
		s.conflicts = slices.DeleteFunc(s.conflicts, func(c conflict) bool {
			return slices.Contains(s.takeover.managers, c.manager)
		})
		s.Result, err = s.takeover.predict(ctx, resource, s)
	case s.conflicts != nil:
		s.Result, err = apply(ctx, resource, s.Desired, applyOptions(true, true))
	case lacksNamespace(err):
		s.Result, s.homeless = s.Desired, true
		err = p.checkElsewhere(ctx, s)
	}
	if err != nil {
		return err
	}
	p.warnOfHeldFields(s)
	// The server looks for conflicts before it fills in defaults, so it finds some where no value would change.
	if harmful := slices.DeleteFunc(slices.Clone(s.conflicts), s.keeps); len(harmful) < len(s.conflicts) {
		s.conflicts, s.shares = harmful, true
	}
	return nil
}

func lacksNamespace(err error) bool {
	details := client.StatusOf(err).Details
	return apierrors.IsNotFound(err) && details != nil && details.Kind == "namespaces"
}

// keeps reports whether a conflict costs the other manager nothing. kubectl rollout undo takes our counts along.
func (s *Step) keeps(c conflict) bool {
	if strings.HasSuffix(c.field, "."+countsAnnotation) || s.losesScaler && c.field == replicasField {
		return true
	}
	now := locate(s.Live, c.field).In(s.Live)
	return now != nil && values.Equal(now, locate(s.Result, c.field).In(s.Result))
}

// checkElsewhere has the server validate an object whose namespace is missing, by a dry run in the default one.
// Only a verdict on the object itself counts, and none on that namespace's names, quotas or permissions.
func (p *Plan) checkElsewhere(ctx context.Context, s *Step) error {
	object := wrapped(s.Desired).DeepCopy()
	object.SetNamespace(metav1.NamespaceDefault)
	options := metav1.CreateOptions{DryRun: dryRunOption(true), FieldValidation: metav1.FieldValidationStrict}
	_, err := client.Retried(ctx, func() (manifest.Object, error) {
		return client.Plain(p.client.In(s.kind, metav1.NamespaceDefault).Create(ctx, object, options))
	})
	if err != nil && (apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || unanswered(err)) {
		return err
	}
	return nil
}
