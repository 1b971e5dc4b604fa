package project

import (
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/generate"
)

// buildDecrypted builds a copy of the project that has the plain text of its encrypted files.
// The project itself never gets that, so nothing that is later written from it can hold any.
func (p *Project) buildDecrypted(ctx context.Context) ([]byte, error) {
	if err := p.Findings.Err(); err != nil {
		return nil, err
	}
	plain := *p
	in, read := p.Inputs.Decrypt(ctx)
	app, generated := generate.Generate(p.Spec, in)
	p.Findings = slices.Concat(p.Findings, read, generated).Sorted()
	plain.Inputs, plain.App, plain.Findings = in, app, p.Findings
	yaml, err := plain.Build(ctx)
	p.Findings = plain.Findings
	return yaml, err
}
