package inputs

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// watchedFiles lets kustomize look for any path, and leaves it to read what may be opened.
// A link keeps its own name, under which its file is copied.
type watchedFiles struct {
	paths *workspace.Workspace
	read  func(path string) (*source.File, error)
}

func (w watchedFiles) Locate(path string) kustomize.Place {
	info, err := w.paths.Stat(path)
	return kustomize.Place{Name: path, IsDir: err == nil && info.IsDir(), Err: err}
}

func (w watchedFiles) Read(path string) (*source.File, error) { return w.read(path) }

// kustomization takes in a folder that has one. Only kustomize knows which files that needs,
// so it builds the folder once, and the files that it asks for are kept.
func (r *reader) kustomization(ctx context.Context, entry spec.Text, path string) {
	dir, err := filepath.Abs(r.files.OnDisk(path))
	if err = cmp.Or(err, r.files.Check(path)); err != nil {
		r.findings.Add(err)
		return
	}
	resource := Resource{Entry: entry, Path: path}
	var refusal, lastSyntax error
	secretKeys := map[string]string{} // of the files that Secret generators name
	before := len(r.findings)
	read := func(path string) (*source.File, error) {
		file, err := r.files.Read(path)
		if err == nil {
			// Any file may be YAML to kustomize, which has no limits of its own.
			if lastSyntax, err = checkYAML(file); err == nil {
				err = checkLocal(r.files, file)
			}
		}
		if err != nil {
			refusal = err
			return nil, err
		}
		if kustomize.IsFile(filepath.Base(path)) {
			maps.Copy(secretKeys, secretSources(file))
		}
		if file = r.revealInFolder(entry, file, secretKeys[path]); file == nil {
			return nil, fs.ErrInvalid // the findings say why
		}
		resource.Secret = resource.Secret || feedsSecret(file, secretKeys[path] != "")
		resource.Sources = append(resource.Sources, Source{Path: path, Data: file.Data})
		return file, nil
	}
	built, err := kustomize.Print(ctx, watchedFiles{r.files.Unconfined(), read}, dir)
	if r.findings[before:].Err() != nil {
		return
	}
	if err != nil {
		finding := entry.Errorf("kustomize", "kustomize cannot build %s", path).
			Fix("kubectl kustomize %s says why", path)
		// kustomize's own errors, and the lines of its files, can hold secrets that nobody has learned.
		for _, cause := range diag.From(cmp.Or(refusal, lastSyntax)) {
			finding.Message = finding.Message + ": " + cause.Error()
			finding.Hint = cause.Hint
		}
		r.findings.Add(finding)
		return
	}
	resource.nameSources(dir)
	resource.Objects, _, _ = ReadObjects(&source.File{Name: path, Data: built}) // kustomize wrote it
	resource.Secret = resource.Secret || slices.ContainsFunc(resource.Objects, showsSecretData)
	r.learnObjects(resource.Objects, false)
	r.Resources = append(r.Resources, resource)
}

// feedsSecret reports whether a file holds a Secret's data or generates one.
// An overlay may drop that Secret, and its files are still copied.
func feedsSecret(file *source.File, isSource bool) bool {
	if isSource {
		encrypted := sops.Parse(file)
		return encrypted == nil || !encrypted.HidesAll()
	}
	if !strings.Contains(strings.ToLower(file.Text()), "secret") {
		return false
	}
	if !kustomize.IsFile(filepath.Base(file.Name)) {
		_, holdsSecret, _ := ReadObjects(&source.File{Data: file.Data}) // it need not be a manifest
		return holdsSecret && !hidesSecretData(file)
	}
	return slices.ContainsFunc(settingsIn(file), func(s setting) bool { return s.forSecret && s.isIn("literals", "env") })
}

// checkYAML keeps the two apart, because broken YAML may still be good data for a generator.
func checkYAML(file *source.File) (syntax, limit error) {
	_, _, err := values.Parse(file.Span())
	switch {
	case err == nil:
		return nil, nil
	case diag.From(err)[0].Rule != diag.RuleSyntax:
		return nil, err
	case isManifest(file.Name):
		return err, nil
	}
	return nil, nil
}
