package bundle

import (
	"context"
	"path/filepath"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/workspace"
)

const ruleSecretOutput = "secret-output"

// CheckSecrets keeps what must stay out of git out of the folder: a Secret's data, and whatever comes from a file
// that git ignores. Both may go into a folder that git ignores too, and into a current folder in no repository.
func (b *Bundle) CheckSecrets(ctx context.Context, options Options) diag.List {
	record := filepath.Join(b.dir, RecordFile) // its hashes would let a password be guessed
	written, read := []string{record}, []string{}
	for name, file := range b.Files {
		written = append(written, filepath.Join(b.dir, name))
		if file.SecretFrom == nil {
			read = append(read, b.takenFrom(file)...)
		}
	}
	var findings diag.List
	tracking, err := workspace.Track(ctx, slices.Concat(written, read))
	if err != nil && !options.Check && !options.IncludeSecrets {
		findings.Add(diag.Errorf(diag.InFile(b.dir), "git cannot say which of the app's files it ignores: %v", err).
			Under(ruleSecretOutput, "").Fix("make git work here; --include-secrets renders without asking it"))
	}
	isIgnored := !slices.ContainsFunc(written, func(path string) bool { return tracking[path] != workspace.Ignored })
	allowed := options.IncludeSecrets || isIgnored ||
		err == nil && tracking[record] == workspace.NoRepository && resolved(b.dir) == resolved(".")
	for _, path := range read {
		if tracking[path] == workspace.Ignored && !isIgnored {
			findings.Add(b.fromIgnored(path, allowed))
		}
	}
	return append(findings, b.secretData(allowed)...).Sorted()
}

func (b *Bundle) secretData(allowed bool) diag.List {
	var findings diag.List
	for name, file := range b.Files {
		switch {
		case file.SecretFrom == nil:
		case allowed:
			findings.Add(diag.Warnf(diag.InFile(filepath.Join(b.dir, name)), "this file holds secret data").
				Under(ruleSecretOutput, "").Fix("do not commit it"))
		default:
			findings.Add(diag.Errorf(*file.SecretFrom, "this would write secret data into %s", b.committed()).
				Under(ruleSecretOutput, "").Fix("use build or apply, which write no file, or refer to a Secret made " +
				"elsewhere; --include-secrets writes it anyway"))
		}
	}
	return findings
}

func (b *Bundle) committed() string {
	if b.dir == "." {
		return "the current folder, which gets committed"
	}
	return b.dir + ", a folder that gets committed"
}

// takenFrom lists the user's files whose readable content may be in one of the bundle's.
func (b *Bundle) takenFrom(file File) []string {
	switch {
	case file.copyOf == "":
		return b.inlined
	case sops.IsEncryptedFile(file.Data):
		return nil // it is made to be committed
	default:
		return []string{file.copyOf}
	}
}

func (b *Bundle) fromIgnored(from string, allowed bool) *diag.Finding {
	if allowed {
		return diag.Warnf(diag.InFile(from), "git ignores this file, and its values are in the rendered folder").
			Under(ruleSecretOutput, "").Fix("do not commit that folder if any of it is secret")
	}
	return diag.Errorf(diag.InFile(from), "git ignores this file, and its values would go into %s", b.committed()).
		Under(ruleSecretOutput, "").Fix("commit the file if it holds no secret, or else use build or apply, which write " +
		"no file; --include-secrets writes it anyway")
}
