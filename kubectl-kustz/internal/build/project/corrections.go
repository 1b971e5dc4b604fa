package project

import (
	"bytes"
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/shared/kube/manifest"
)

// buildCorrected builds the app, and builds it again if the objects call for corrections. Bundle then has those too.
func (p *Project) buildCorrected(ctx context.Context) ([]byte, error) {
	p.setCorrections(generate.Corrections{})
	yaml, err := p.buildOnce(ctx)
	// Most apps have nothing to correct, and are not parsed for it.
	hasKind := func(kind string) bool { return bytes.Contains(yaml, []byte(kind)) }
	if err != nil || p.Spec.Retags == nil && !hasKind("PersistentVolumeClaim") && !hasKind("RoleBinding") {
		return yaml, err
	}
	corrections, err := p.corrections(ctx, yaml)
	if err != nil {
		return nil, err
	}
	p.Findings = slices.Concat(p.Findings, corrections.Findings).Sorted()
	if !corrections.Needed() {
		return yaml, p.Findings.Err()
	}
	p.setCorrections(corrections)
	return p.buildOnce(ctx)
}

// setCorrections copies the app, which other copies of the project share.
func (p *Project) setCorrections(corrections generate.Corrections) {
	app := *p.App
	app.Corrections = corrections
	p.App = &app
}

func (p *Project) corrections(ctx context.Context, yaml []byte) (c generate.Corrections, err error) {
	built, err := manifest.Parse(yaml)
	if err != nil {
		return c, err
	}
	c.KeepClaims(built)
	if p.Spec.Retags != nil {
		c.Retag(p.Spec, built)
	}
	if namespace := p.Spec.Namespace.Value; namespace != "" && generate.MayMoveSubjects(built) {
		written, err := p.withoutNamespace(ctx)
		if err != nil {
			return c, err
		}
		c.KeepSubjects(written, namespace)
	}
	return c, nil
}

func (p *Project) withoutNamespace(ctx context.Context) ([]manifest.Object, error) {
	other, s := *p, *p.Spec
	s.Namespace.Value = ""
	other.Spec = &s
	yaml, err := other.buildOnce(ctx)
	if err != nil {
		return nil, err
	}
	return manifest.Parse(yaml)
}
