package bundle

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// Write brings the folder up to date, all at once or not at all. The folder must be locked since before Plan.
func (p *Plan) Write(ctx context.Context) (warnings diag.List, err error) {
	if err := p.Refusals(); err != nil {
		return nil, err
	}
	var files []atomicfile.File
	for _, change := range p.Changes {
		file := atomicfile.File{Path: change.Path, Data: change.New, Mode: 0o644,
			Remove: change.Change == values.Removed}
		isSecret := p.bundle.Files[change.name].SecretFrom != nil
		if isSecret {
			file.Mode = 0o600
		}
		if change.Change != Unchanged || isSecret && othersMayRead(change.Path) {
			files = append(files, file)
		}
	}
	// The record goes last, so that it never names a file that is not in place.
	record := atomicfile.File{Path: filepath.Join(p.bundle.dir, RecordFile), Data: p.bundle.record(p.bundle.app),
		Mode: 0o644}
	if !p.isRecorded(record) {
		files = append(files, record)
	}
	err = atomicfile.WriteContext(ctx, files...)
	switch {
	case err == nil:
		p.tidy()
	case !p.Stale() && ctx.Err() == nil: // only the record or a mode is amiss, and the disk may be read-only
		for _, finding := range diag.From(err) {
			finding.Severity = diag.Warning
			warnings.Add(finding)
		}
		return warnings, nil
	}
	return nil, err
}

func othersMayRead(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&0o077 != 0
}

// isRecorded takes a record without the app's name too, as long as nothing else changes.
func (p *Plan) isRecorded(record atomicfile.File) bool {
	old, _ := os.ReadFile(record.Path) // a missing one differs
	return bytes.Equal(withLF(old), record.Data) || !p.Stale() && bytes.Equal(withLF(old), p.bundle.record(""))
}

// tidy removes a killed render's leftovers, and the folders that have become empty. The render stands either way.
func (p *Plan) tidy() {
	gone := slices.Clone(p.leftovers)
	for _, name := range p.leftovers {
		_ = os.Remove(filepath.Join(p.bundle.dir, name))
	}
	for _, change := range p.Changes {
		if change.Change == values.Removed {
			gone = append(gone, change.name)
		}
	}
	for _, name := range gone {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			_ = os.Remove(filepath.Join(p.bundle.dir, dir)) // fails, as it should, on a folder that is not empty
		}
	}
}

// Refusals names the files that Write would not replace, because they are not as render left them.
func (p *Plan) Refusals() error {
	var refusals diag.List
	for _, change := range p.Changes {
		switch {
		case !change.foreign:
		case sops.IsEncryptedFile(change.Old) && !sops.IsEncryptedFile(change.New):
			// It may be the only copy of a secret, and plain text would be committed under its name.
			refusals.Add(diag.Errorf(diag.InFile(change.Path), "this file was encrypted with SOPS, and render would undo that").
				Under("output", "").Fix("move it out of the folder; encrypt the file that kustz.yml names, and not the copy"))
		case !p.force:
			refusals.Add(p.refusal(change))
		}
	}
	return refusals.Err()
}

func (p *Plan) refusal(change Change) *diag.Finding {
	at := diag.InFile(change.Path)
	if p.record.Files[change.name] != "" {
		return diag.Errorf(at, "this file was edited after it was rendered").Under("output", "").
			Fix("move the edit into kustz.yml or a patch, then render with --force, which discards it here")
	}
	return diag.Errorf(at, "this file is not one that render wrote").Under("output", "").
		Fix("render with --force to replace it, which discards its content; a folder from tangx/kustz needs that once")
}
