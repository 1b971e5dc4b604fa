package inputs

import (
	"context"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
)

// Read leaves the files of SOPS encrypted: their keys are known, and their ciphertext stands in for the values.
// Decrypt reads everything again with the plain text, so that every check also runs on that.

// Decrypt returns the inputs with the plain text of the encrypted files. They must not be written to a folder.
func (in *Inputs) Decrypt(ctx context.Context) (*Inputs, diag.List) {
	r := reader{decrypt: func(file *sops.File) ([]byte, error) { return file.Decrypt(ctx) }}
	return r.readAll(ctx, in.spec, in.files, in.secrets)
}

// reveal returns what to read in place of an encrypted file: the stand-in, or the plain text if that is wanted.
// It returns nil for a file that cannot be decrypted.
func (r *reader) reveal(entry spec.Text, encrypted *sops.File, standIn string) *source.File {
	r.findings = append(r.findings, encrypted.Check()...)
	if r.decrypt == nil {
		r.Encrypted = lists.AppendNew(r.Encrypted, encrypted.Name)
		return &source.File{Name: encrypted.Name, Data: []byte(standIn)}
	}
	plain, err := r.decrypt(encrypted)
	if err != nil {
		cause := diag.From(err)[0]
		r.findings.Add(entry.Errorf(cause.Rule, "%s", cause.Message).Fix("%s", cause.Hint))
		return nil
	}
	// It stays out of the workspace, from which findings quote their lines.
	return &source.File{Name: encrypted.Name, Data: plain}
}

// openPairs opens env files or flat YAML files. g is nil for a container's own variables, which are never decrypted,
// because all who may read pods would see them.
func (r *reader) openPairs(entries []spec.Text, g *Generator) []*source.File {
	isSecret := g != nil && g.Kind == Secret
	var files []*source.File
	for _, entry := range entries {
		for _, file := range r.openAll(entry, isSecret) {
			switch encrypted := sops.Parse(file); {
			case encrypted == nil && r.isDamaged(entry, file):
			case encrypted == nil:
				files = append(files, file)
			case !isSecret:
				r.findings.Add(entry.Errorf("sops",
					"%s is encrypted with SOPS, and only the data of a Secret is decrypted", encrypted.Name).
					Fix("name it in a generator under secrets, and use that Secret in envs.secrets, envs.refs or mounts"))
			default:
				if plain := r.revealPairs(g, entry, encrypted); plain != nil {
					files = append(files, plain)
				}
			}
		}
	}
	return files
}

func (r *reader) revealPairs(g *Generator, entry spec.Text, encrypted *sops.File) *source.File {
	standIn := ""
	switch format := encrypted.Format; {
	case format == sops.Binary:
		g.Partial = r.decrypt == nil // even its keys are encrypted
	case format == sops.Dotenv && g.Mode == Envs:
		standIn = encrypted.WithoutMetadata()
	case (format == sops.YAML || format == sops.JSON) && g.Mode == Literals:
		standIn = encrypted.Text
	default:
		r.findings.Add(entry.Errorf("sops", "%s is an encrypted %s file, which this generator does not read",
			encrypted.Name, format).Fix("put an env file under envs, flat YAML under literals, and any other under files"))
		return nil
	}
	g.encrypted = append(g.encrypted, encryptedSource{File: encrypted, entry: entry})
	g.Sealed = r.decrypt == nil
	return r.reveal(entry, encrypted, standIn)
}

// isDamaged reports a file whose ciphertext would become a password, because nothing says how to decrypt it.
func (r *reader) isDamaged(entry spec.Text, file *source.File) bool {
	damaged := sops.HasCiphertext(file.Data)
	if damaged {
		r.findings.Add(entry.Errorf("sops", "%s has encrypted values, but the data that sops keeps beside them is broken",
			file.Name).Fix("restore the whole file; after a merge conflict, take one side and use sops edit"))
	}
	return damaged
}

// openWhole is open for a file that becomes one key of a generator.
func (r *reader) openWhole(g *Generator, entry spec.Text, key, path string) *source.File {
	file := r.open(entry, path, g.Kind == Secret)
	if file == nil {
		return nil
	}
	encrypted := parseWhole(file, key)
	switch {
	case encrypted == nil && g.Kind == Secret && r.isDamaged(entry, file):
		return nil
	case encrypted == nil:
		return file
	case g.Kind != Secret:
		// The app may decrypt it itself.
		r.findings.Add(entry.Warnf("sops", "%s is encrypted with SOPS, and goes into the ConfigMap as it is", path).
			Fix("to have it decrypted, move the generator under secrets"))
		return file
	}
	g.encrypted = append(g.encrypted, encryptedSource{File: encrypted, entry: entry, key: key, stored: file.Data})
	g.Sealed = r.decrypt == nil
	return r.reveal(entry, encrypted, encrypted.Digest())
}

// parseWhole tells JSON with the one field data from a wrapped file, which looks the same, by its names.
func parseWhole(file *source.File, key string) *sops.File {
	encrypted := sops.Parse(file)
	namedJSON := sops.FormatOf(key) == sops.JSON && sops.FormatOf(file.Name) == sops.JSON
	if encrypted != nil && encrypted.Format == sops.Binary && namedJSON {
		encrypted.Format = sops.JSON
	}
	return encrypted
}
