package project

import (
	"context"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/shared/diag"
)

// Folder lays the built app out for render. The findings say what must not go there, or would not work there.
func (p *Project) Folder(ctx context.Context, dir string, options bundle.Options) (*bundle.Bundle, diag.List) {
	b, err := p.Bundle(dir)
	if err != nil {
		return nil, diag.From(err)
	}
	// A check writes nothing, and so can do without a key.
	isWritten := func(data []byte) bool { return !options.Check && !b.Holds(data) }
	findings := append(b.CheckSecrets(ctx, options), p.Inputs.CheckForFlux(ctx, isWritten)...)
	if options.Check && findings.Err() == nil {
		return b, nil
	}
	return b, findings
}
