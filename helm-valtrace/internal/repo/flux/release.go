package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workers"
)

// targets returns the cluster's releases, Kustomizations and ResourceSets.
func (c *cluster) targets(ctx context.Context, matched map[diag.Origin]bool) (all []target.Target, problems diag.List) {
	problems = c.checkReferences()
	c.leaveSources()
	var unplaced diag.List
	var others []target.Target
	found := make([][]target.Target, len(c.builds))
	_ = workers.Each(ctx, c.builds, func(i int, b *build) { // a cancelled context is for the caller to report
		found[i] = make([]target.Target, len(b.releases))
		_ = workers.Each(ctx, b.releases, func(j int, o *object) { found[i][j] = c.target(o) })
	})
	c.reported = map[diag.Origin]bool{}
	for _, t := range slices.Concat(found...) {
		for _, finding := range t.Findings {
			c.reported[finding.Origin] = true
		}
	}
	for i, b := range c.builds {
		if b.isSet() && b.skipped == nil {
			c.checkProviders(b)
		}
		unmatched := b.unmatchedPatches(matched)
		for _, t := range found[i] {
			t.Findings = append(t.Findings, unmatched...)
			all = append(all, t)
		}
		failure := errors.Join(b.err, b.result.Problems.Err())
		switch {
		case b.skipped != nil && b.isSet():
			problems = append(problems, b.skipped)
			c.Leave(setGap(b.of.Node, b.providers))
			c.leaveNamedInputs(b)
		case b.skipped != nil:
			problems, others = append(problems, b.skipped), append(others, c.foreign(b))
		case b.of == nil:
			problems.Add(failure)
			c.leaveEntry(b)
		case len(b.releases) > 0:
			problems.Add(failure)
			others = append(others, c.manifests(b, matched))
		case failure != nil:
			all = append(all, c.manifests(b, matched))
			all[len(all)-1].Err = failure
			c.leaveNamedInputs(b)
		default:
			others = append(others, c.manifests(b, matched))
		}
		if len(b.releases) == 0 {
			unplaced = append(unplaced, unmatched...)
			for _, base := range b.result.Remote {
				problems = append(problems, notFollowed(base.Origin, "this remote base is not fetched: %s", base.Reason))
			}
		}
	}
	if len(all) > 0 {
		all[0].Findings = append(all[0].Findings, unplaced...)
	}
	return append(all, others...), problems
}

// notePatches records which patches have met an object. A shared patch need only meet one, in any cluster.
func (b *build) notePatches(matched map[diag.Origin]bool) {
	isIncomplete := len(b.result.Notes)+len(b.result.Problems) > 0
	for _, patch := range b.result.Patches {
		matched[patch.Origin] = matched[patch.Origin] || patch.Matched || isIncomplete
	}
}

func (b *build) unmatchedPatches(matched map[diag.Origin]bool) (findings diag.List) {
	for _, patch := range b.result.Patches {
		if patch.Kind == kindRelease && !matched[patch.Origin] {
			findings.Add(diag.Warnf(patch.Origin, "this patch matches no HelmRelease").
				Under(ruleUnusedPatch, "").
				Fix("check its target; a patch reaches only what its own kustomization builds"))
		}
	}
	return findings
}

// release gathers one target.
type release struct {
	*cluster
	object *object
	remarks
	declaredBy []target.Declaration
	inputs     []deploy.Input
	// pins are those of its chart.
	pins []target.Pin
}

// use records that the release is made from an object, which may be nil.
func (r *release) use(o *object) *object {
	if o != nil {
		r.declaredBy = append(r.declaredBy, r.declaration(o))
		r.inputs = append(r.inputs, deploy.Input{Object: o.Manifest(), By: r.deployment(o.build)})
	}
	return r.cluster.use(o)
}

func (c *cluster) target(o *object) target.Target {
	r := &release{cluster: c, object: o}
	r.add(o.build.inherited)
	r.add(o.build.variables.review(o.written, o.Node))
	r.notes = append(r.notes, o.build.result.Notes...)
	if problems := o.build.result.Problems; len(problems) > 0 && o.build.of != nil {
		r.notes = append(r.notes, fmt.Sprintf("Flux applies nothing of Kustomization %s until %s is mended.",
			o.build.of.name(), problems[0].Origin))
	}
	t := target.Target{
		ID:          path.Join(c.entry.name, o.build.remote, nameOf(o.Node)),
		Origin:      o.Origin,
		Name:        releaseName(o),
		Namespace:   cmp.Or(o.TextAt("spec", "targetNamespace"), o.namespace()),
		HelmVersion: c.controllers.helmVersion,
		After:       r.after(),
		SkipSchema: isTrue(o.Node, "spec", "install", "disableSchemaValidation") &&
			isTrue(o.Node, "spec", "upgrade", "disableSchemaValidation"),
	}
	if storage := cmp.Or(o.TextAt("spec", "storageNamespace"), o.namespace()); storage != t.Namespace {
		t.StorageNamespace = storage
	}
	var chartErr, valuesErr error
	t.Chart, chartErr = r.chart()
	t.Layers, valuesErr = r.layers()
	t.Err = cmp.Or(o.err, errors.Join(chartErr, valuesErr))
	hasUndefined := slices.ContainsFunc(r.findings, func(f *diag.Finding) bool { return f.Rule == ruleUndefined })
	if hasUndefined && c.controllers.isStrict {
		r.notes = append(r.notes, "This cluster's Flux stops at an undefined variable, and applies nothing.")
	}
	if by := c.controllers.shownBy; by != nil {
		r.declaredBy = append(r.declaredBy, c.declaration(by))
	}
	r.declaredBy = append(r.declaredBy, c.declaration(o))
	t.Cluster, t.DeclaredBy = path.Join(c.entry.name, o.build.remote), r.declaredBy
	t.Deploy = r.releaseDeployment(t.Name, t.Namespace)
	t.Notes, t.Secrets, t.Findings = lists.Unique(r.notes), lists.Unique(r.secrets), r.findings.Sorted()
	return pinned(t, slices.Concat(o.build.pins, r.pins))
}

// Helm's limit on a release's name, and the length of the hash with which Flux shortens a longer one.
const maxName, hashLength = 53, 12

func releaseName(o *object) string {
	name := o.name()
	if namespace := o.TextAt("spec", "targetNamespace"); namespace != "" {
		name = namespace + "-" + name
	}
	name = cmp.Or(o.TextAt("spec", "releaseName"), name)
	if len(name) <= maxName {
		return name
	}
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:maxName-hashLength-1], hash[:hashLength/2])
}
