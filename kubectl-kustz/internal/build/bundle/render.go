package bundle

import (
	"context"
	"path/filepath"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// Options says what a render may do.
type Options struct {
	// Check writes nothing.
	Check bool
	// Force also replaces edited files, and those of others.
	Force bool
	// IncludeSecrets allows secret data, and values from files that git ignores, in a folder that gets committed.
	IncludeSecrets bool
}

// DefaultDir is the folder of an environment, or the current one for "".
func DefaultDir(env string) string {
	if env == "" {
		return "."
	}
	return filepath.Join("rendered", env)
}

// Dir is the bundle's folder.
func (b *Bundle) Dir() string { return b.dir }

// Render brings the folder up to date, or only compares it. The folder must be locked.
// inputs holds the files that the app was read from, which are never replaced.
func (b *Bundle) Render(ctx context.Context, options Options, inputs *source.Set) (*Plan, diag.List, error) {
	plan, err := b.Plan(options.Force, func(name string) bool {
		return inputs.Lookup(name) != nil || inputs.Lookup(absolute(name)) != nil
	})
	if err != nil {
		return nil, nil, err
	}
	var warnings diag.List
	switch {
	case !options.Check:
		warnings, err = plan.Write(ctx)
	case !plan.Stale() && plan.record.Version == 0:
		warnings.Add(diag.Warnf(diag.InFile(b.dir),
			"the folder has no .kustz-record, so the next change will need --force").
			Fix("render, and commit that file too"))
	}
	return plan, warnings, err
}
