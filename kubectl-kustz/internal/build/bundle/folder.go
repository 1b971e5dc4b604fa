package bundle

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Unchanged is the change of a file that is up to date.
const Unchanged values.ChangeKind = "unchanged"

// Change is what rendering does to one file.
type Change struct {
	Path     string
	Change   values.ChangeKind
	Old, New []byte
	// Secret says that the old or the new content may hold secret data.
	Secret bool

	name string
	// foreign says that the old content is not what we wrote.
	foreign bool
}

// Plan is how a folder differs from a bundle.
type Plan struct {
	Changes []Change

	bundle    *Bundle
	record    record
	force     bool
	leftovers []string
}

// Plan compares the bundle with its folder. isInput says which paths the app was read from.
func (b *Bundle) Plan(force bool, isInput func(path string) bool) (*Plan, error) {
	old, err := readRecord(b.dir, force)
	if err != nil {
		return nil, err
	}
	leftovers := findLeftovers(b.dir)
	old = old.withUnfinished(b.dir, leftovers)
	p := &Plan{bundle: b, record: old, force: force, leftovers: leftovers}
	findings := b.conflictingContent(old, force)
	for _, name := range lists.Unique(append(lists.Keys(b.Files), lists.Keys(old.Files)...)) {
		file, wanted := b.Files[name]
		change := Change{name: name, Path: filepath.Join(b.dir, name), Change: values.Changed, New: file.Data}
		change.Old, err = os.ReadFile(change.Path)
		switch used := b.inPlace[name] || isInput(change.Path); {
		case used && wanted:
			findings.Add(diag.Errorf(diag.InFile(change.Path),
				"render would write over this file, which is part of its input").
				Under("output", "").Fix("rename it, or render elsewhere with --output-dir"))
		case used, errors.Is(err, fs.ErrNotExist) && !wanted:
			continue
		case errors.Is(err, fs.ErrNotExist):
			change.Change = values.Added
		case err != nil:
			findings.Add(unusable(change.Path, err))
		case !wanted:
			change.Change = values.Removed
		case isCurrent(name, change.Old, file.Data):
			change.Change = Unchanged
		}
		change.foreign = (change.Change == values.Changed || change.Change == values.Removed) &&
			!old.owns(name, change.Old)
		change.Secret = file.SecretFrom != nil || spec.MayHoldSecretData(string(change.Old)) ||
			strings.HasPrefix(name, "sources/secrets/") || !wanted && strings.HasPrefix(name, "sources/")
		p.Changes = append(p.Changes, change)
	}
	return p, findings.Err()
}

// conflictingContent reports what else lives in the folder, and cannot share it.
func (b *Bundle) conflictingContent(old record, force bool) diag.List {
	var findings diag.List
	if old.App != "" && old.App != b.app && !force {
		held := "the app " + old.App
		if old.App == allApps {
			held = allApps
		}
		findings.Add(diag.Errorf(diag.InFile(b.dir), "this folder holds %s, and %s would replace it", held, b.app).
			Under("output", "").
			Fix("give each app its own --output-dir; after a rename, render with --force to delete the old files"))
	}
	for _, other := range []string{"kustomization.yaml", "Kustomization"} {
		if info, err := os.Stat(filepath.Join(b.dir, other)); err == nil && !info.IsDir() {
			findings.Add(diag.Errorf(diag.InFile(filepath.Join(b.dir, other)),
				"kustomize refuses a folder with both this and our %s", kustomizationFile).
				Under("output", "").Fix("move it away, or render elsewhere with --output-dir"))
		}
	}
	return findings
}

// Stale reports whether rendering would change a file.
func (p *Plan) Stale() bool {
	return slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Change != Unchanged })
}

// Holds reports whether the folder already has the file of the bundle that has this content.
func (b *Bundle) Holds(data []byte) bool {
	for name, file := range b.Files {
		if bytes.Equal(file.Data, data) {
			old, _ := os.ReadFile(filepath.Join(b.dir, name)) // a missing one differs
			return bytes.Equal(withLF(old), data)
		}
	}
	return false
}
