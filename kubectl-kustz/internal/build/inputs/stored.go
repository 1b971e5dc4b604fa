package inputs

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Before it builds, Flux decrypts the env files and the files of Secret generators. It takes the format of an env file
// from its name, and that of a whole file from its key. It decrypts no literals.

// encryptedSource is an encrypted file of a Secret generator.
type encryptedSource struct {
	*sops.File
	entry spec.Text
	// key is that of a whole file.
	key string
	// stored is the content of a whole file as it is on disk.
	stored []byte
}

// ForFolder returns the inputs as a rendered folder holds them: each encrypted file in a form that Flux decrypts.
func (in *Inputs) ForFolder() (*Inputs, error) {
	stored := *in
	stored.Generators = nil
	stored.Patches = nil
	var findings diag.List
	for _, g := range in.Generators {
		copied := *g
		copied.Entries = maps.Clone(g.Entries)
		copied.Sources = slices.Clone(g.Sources)
		for _, file := range g.encrypted {
			switch {
			case g.Mode == Files:
				stored.Patches = append(stored.Patches, copied.storeWhole(file)...)
			case file.Format == sops.Binary:
				findings.Add(file.entry.Errorf("sops", "%s is encrypted as one value, and Flux would not read its keys",
					file.Name).Fix("encrypt it again, with --input-type and --output-type set to dotenv or yaml"))
			case g.Mode == Envs:
				i := slices.IndexFunc(g.Sources, func(s Source) bool { return s.Path == file.Name })
				copied.Sources[i] = in.storedEnv(file.File)
			default:
				keys := g.keysFrom(file)
				maps.DeleteFunc(copied.Entries, func(key string, _ *values.Node) bool { return slices.Contains(keys, key) })
				copied.Sources = append(copied.Sources, in.storedEnv(file.AsEnv(keys)))
			}
		}
		stored.Generators = append(stored.Generators, &copied)
	}
	stored.Patches = append(stored.Patches, in.Patches...)
	return &stored, findings.Err()
}

// keysFrom lists the keys whose value is this file's, and was not overridden by a later one.
func (g *Generator) keysFrom(file encryptedSource) []string {
	return slices.DeleteFunc(lists.Keys(g.Entries), func(key string) bool {
		return g.Entries[key].Origin.Source != file.Name
	})
}

func (in *Inputs) storedEnv(file *sops.File) Source {
	name := filepath.Base(file.Name)
	stored := Source{Name: sops.Dotenv.Rename(name), Path: file.Name, Data: []byte(file.Text), Encrypted: file.HidesAll()}
	stored.Converted = stored.Name != name || file.Text != string(in.files.Files.Lookup(file.Name).Data)
	return stored
}

// storeWhole gives a file a key that tells Flux its true format, and returns the patch that restores the key.
// kustomize patches before it computes the hash, so the Secret comes out the same.
func (g *Generator) storeWhole(file encryptedSource) []Patch {
	stored := &g.Sources[slices.IndexFunc(g.Sources, func(s Source) bool { return s.Name == file.key })]
	stored.Name = file.Format.Rename(file.key)
	stored.Data, stored.Converted = []byte(file.Text), file.Text != string(file.stored)
	stored.Encrypted = file.HidesAll()
	if stored.Name == file.key {
		return nil
	}
	var patch Patch
	patch.Patch.Patch.Value = fmt.Sprintf("- {op: move, from: /data/%s, path: /data/%s}", stored.Name, file.key)
	patch.Target.Value = &types.Selector{
		ResId: resid.ResId{Gvk: resid.Gvk{Kind: Secret}, Name: regexp.QuoteMeta(g.Name.Value)},
	}
	return []Patch{patch}
}

// CheckForFlux proves that each encrypted YAML file, as the env file in a folder, gives the values that apply uses.
// That takes the key, which may be missing only if the env file is not written. It also tells the user that the
// folder is for Flux alone.
func (in *Inputs) CheckForFlux(ctx context.Context, isWritten func(data []byte) bool) diag.List {
	findings := slices.Clone(in.misnamed)
	if in.Encrypted != nil {
		findings.Add(diag.Infof(diag.InFile(in.Encrypted[0]),
			"this stays encrypted in the folder, so kubectl apply -k cannot use it").
			Under("sops", "").Fix("give the folder to a Flux Kustomization with spec.decryption, or use kubectl kustz apply"))
	}
	for _, g := range in.Generators {
		for _, file := range g.encrypted {
			if g.Mode == Literals && file.Format != sops.Binary {
				findings = append(findings, file.checkAsEnv(ctx, g.keysFrom(file), isWritten)...)
			}
		}
	}
	return findings
}

// checkFormatForFlux is for a file of another kustomization, which is copied as it is and so keeps its name and key.
func (r *reader) checkFormatForFlux(entry spec.Text, file *sops.File, key string) {
	assumed := sops.FormatOf(key)
	if key == envFileKey && sops.FormatOf(file.Name) != sops.Binary {
		assumed = sops.FormatOf(file.Name)
	}
	if assumed != file.Format {
		r.misnamed.Add(entry.Errorf("sops", "%s is encrypted as %s, and Flux would take it for %s",
			filepath.Base(file.Name), file.Format, assumed).
			Fix("encrypt it again, with --input-type and --output-type set to %s", assumed))
	}
}

func (s encryptedSource) checkAsEnv(ctx context.Context, keys []string, isWritten func([]byte) bool) diag.List {
	env := s.AsEnv(keys)
	asYAML, err := s.Decrypt(ctx)
	var asEnv []byte
	if err == nil {
		asEnv, err = env.Decrypt(ctx)
	}
	if err != nil {
		finding := s.entry.Errorf("sops", "Flux reads %s as an env file, and its values were not checked for that",
			s.Name).See(diag.InFile(s.Name), diag.From(err)[0].Message).
			Fix("render with the key at hand, or use an env file under envs, which needs no check")
		if !isWritten([]byte(env.Text)) {
			finding.Severity = diag.Warning
		}
		return diag.List{finding}
	}
	wanted, _ := spec.ReadYAML(&source.File{Data: asYAML}) // sops wrote both
	lines, _ := parseEnvFile(&source.File{Data: asEnv})
	var findings diag.List
	for _, key := range keys {
		same := func(e entry) bool { return e.key == key && e.node.Text == wanted.Find(key).Text }
		if !slices.ContainsFunc(lines, same) {
			findings.Add(diag.Errorf(s.Documents[0].Find(key).Origin,
				"Flux reads this file as an env file, which cannot carry the value of %s unchanged", key).Under("sops", "").
				Fix("quote a number; for several lines, use a generator under files or a Secret under resources"))
		}
	}
	return findings
}
