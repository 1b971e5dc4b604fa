// Package bundle lays an app out as a folder that plain kustomize builds, and keeps that folder up to date.
package bundle

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

const (
	kustomizationFile = "kustomization.yml"
	header            = "# Written by kubectl kustz render. Edit its input, and render again.\n"
)

// Bundle is the content of a folder.
type Bundle struct {
	// Files are the files to write, by their paths in the folder.
	Files map[string]File

	app, dir string
	// inPlace holds the user's own files that lie in the folder already.
	inPlace       map[string]bool
	taken         map[string]bool
	kustomization types.Kustomization
	// inlined holds the user's files that have values in the files which are no copies.
	inlined []string
	// entries holds the path by which the kustomization names each resource or component of the inputs.
	entries []string
}

// File is one file to write.
type File struct {
	Data []byte
	// SecretFrom is the place that puts secret data into the file, if one does.
	SecretFrom *diag.Origin
	// key is the name of a copied file as a generator's key.
	key string
	// copyOf is the path of the user's file, if this is a copy.
	copyOf string
}

// New lays out an app for the folder dir. Sources inside dir are used where they are, and the others
// are copied, because kustomize reads nothing outside its folder. With no dir, all are copied.
func New(s *spec.Spec, in *inputs.Inputs, app *generate.App, dir string) (*Bundle, error) {
	if dir != "" {
		var err error
		if in, err = in.ForFolder(); err != nil {
			return nil, err
		}
	}
	b := &Bundle{
		app:     s.Name.Value,
		dir:     dir,
		Files:   map[string]File{},
		inPlace: map[string]bool{},
		taken:   map[string]bool{},
		inlined: in.Inlined(),
	}
	k := &b.kustomization
	k.Namespace = s.Namespace.Value
	k.CommonAnnotations = app.Annotations
	if len(app.Labels) > 0 {
		k.Labels = []types.Label{{Pairs: app.Labels, IncludeTemplates: app.LabelFields == nil, FieldSpecs: app.LabelFields}}
	}
	k.Images = app.Corrections.Images
	k.Transformers = slices.Concat(app.Transformers, app.Corrections.Transformers)
	if len(in.Generators) > 0 && !s.GeneratorOptions.HashSuffix.Value {
		k.GeneratorOptions = &types.GeneratorOptions{DisableNameSuffixHash: true}
	}
	for _, file := range app.Files {
		data, err := encode(file.Objects...)
		if err != nil {
			return nil, err
		}
		b.Files[file.Name] = File{Data: data}
		k.Resources = append(k.Resources, file.Name)
	}
	var inline *diag.Origin // what puts secret data into the kustomization itself
	for _, g := range in.Generators {
		b.addGenerator(g)
		if g.Kind == inputs.Secret && g.Mode == inputs.Literals && len(g.Entries) > 0 {
			inline = cmp.Or(inline, &g.Origin)
		}
	}
	for _, resource := range in.Resources {
		section, list := "resources", &k.Resources
		if resource.Component {
			section, list = "components", &k.Components
		}
		entry := b.addResource(section, resource)
		*list, b.entries = append(*list, entry), append(b.entries, entry)
	}
	for _, p := range in.Patches {
		patch := types.Patch{Patch: p.Patch.Patch.Value, Target: p.Target.Value, Options: p.Options.Value}
		if p.Source != nil {
			patch.Path = b.addSource("patches", *p.Source, secretFrom(p.Secret, p.Place))
		} else {
			inline = cmp.Or(inline, secretFrom(p.Secret, p.Place))
		}
		k.Patches = append(k.Patches, patch)
	}
	if err := b.addReferences(s.GeneratorOptions.References); err != nil {
		return nil, err
	}
	return b, b.addKustomization(".", k, inline)
}

// addKustomization takes the place that puts secret data into the kustomization, or nil.
func (b *Bundle) addKustomization(folder string, k *types.Kustomization, secret *diag.Origin) error {
	k.APIVersion = types.KustomizationVersion
	k.Kind = types.KustomizationKind
	data, err := encode(k)
	b.Files[path.Join(folder, kustomizationFile)] = File{Data: data, SecretFrom: secret}
	return err
}

func secretFrom(isSecret bool, at spec.Place) *diag.Origin {
	if isSecret {
		return &at.Origin
	}
	return nil
}

// encode writes with the library that kustomize reads with, so that both agree on what needs quotes.
func encode[T any](documents ...T) ([]byte, error) {
	text := bytes.NewBufferString(header)
	encoder := kyaml.NewEncoder(text)
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return text.Bytes(), err
}

func (b *Bundle) addGenerator(g *inputs.Generator) {
	args := types.GeneratorArgs{Name: g.Name.Value}
	if labels, annotations := spec.Pairs(g.Labels), spec.Pairs(g.Annotations); len(labels)+len(annotations) > 0 {
		args.Options = &types.GeneratorOptions{Labels: labels, Annotations: annotations}
	}
	for _, source := range g.Sources {
		name := b.addSource(path.Join(strings.ToLower(g.Kind)+"s", g.Name.Value), source,
			secretFrom(g.Kind == inputs.Secret, g.Place))
		switch {
		case g.Mode != inputs.Files:
			args.EnvSources = append(args.EnvSources, name)
		case path.Base(name) == source.Name:
			args.FileSources = append(args.FileSources, name)
		default:
			args.FileSources = append(args.FileSources, source.Name+"="+name)
		}
	}
	if g.Mode == inputs.Literals {
		for _, key := range lists.Keys(g.Entries) {
			args.LiteralSources = append(args.LiteralSources, key+"="+protectQuotes(g.Entries[key].Text))
		}
	}
	if k := &b.kustomization; g.Kind == inputs.Secret {
		k.SecretGenerator = append(k.SecretGenerator, types.SecretArgs{
			GeneratorArgs: args,
			Type:          cmp.Or(g.Type.Value, "Opaque"),
		})
	} else {
		k.ConfigMapGenerator = append(k.ConfigMapGenerator, types.ConfigMapArgs{GeneratorArgs: args})
	}
}

// protectQuotes adds the pair of quotes that kustomize takes off a literal.
func protectQuotes(value string) string {
	if len(value) > 1 && value[0] == value[len(value)-1] && (value[0] == '"' || value[0] == '\'') {
		return `"` + value + `"`
	}
	return value
}

func (b *Bundle) addResource(section string, resource inputs.Resource) string {
	secret := secretFrom(resource.Secret, resource.Entry.Place)
	if resource.Within == "" {
		return b.addSource(section, resource.Sources[0], secret)
	}
	// A kustomization names its files by their paths, so they stay or move together.
	folder, inPlace := b.within(resource.Path)
	var names []string
	for _, source := range resource.Sources {
		name, ok := b.within(source.Path)
		names = append(names, name)
		inPlace = inPlace && ok
	}
	if inPlace && folder != "." {
		for _, name := range names {
			b.inPlace[name] = true
		}
		return folder
	}
	root := b.freeName(section, filepath.Base(resource.Path))
	for _, source := range resource.Sources {
		b.Files[path.Join(root, source.Name)] = File{Data: source.Data, SecretFrom: secret, copyOf: source.Path}
	}
	return path.Join(root, resource.Within)
}

// addSource returns the path by which the kustomization names a file.
func (b *Bundle) addSource(folder string, source inputs.Source, secret *diag.Origin) string {
	if name, ok := b.within(source.Path); ok && !source.Converted {
		b.inPlace[name] = true
		return name
	}
	if source.Encrypted {
		secret = nil
	}
	name := b.freeName(folder, source.Name)
	b.Files[name] = File{Data: source.Data, SecretFrom: secret, key: source.Name, copyOf: source.Path}
	return name
}

// freeName names a copy so that git does not hide it, and no file system mistakes it for another.
func (b *Bundle) freeName(folder, base string) string {
	base = strings.NewReplacer("=", "_", ":", "_").Replace(base)
	if base[0] == '.' {
		base = "_" + base
	}
	name := path.Join("sources", folder, base)
	for n := 2; b.taken[strings.ToLower(name)]; n++ {
		name = path.Join("sources", folder, fmt.Sprintf("%d-%s", n, base))
	}
	b.taken[strings.ToLower(name)] = true
	return name
}

// within returns a file's path in the folder, if kustomize can read it there.
// It follows symlinks, and takes an = for the end of a key.
func (b *Bundle) within(file string) (string, bool) {
	if b.dir == "" {
		return "", false
	}
	name, err := filepath.Rel(absolute(b.dir), absolute(file))
	ok := err == nil && filepath.IsLocal(name) && !strings.ContainsAny(name, "=:") &&
		resolved(file) == filepath.Join(resolved(b.dir), name)
	return filepath.ToSlash(name), ok
}

func absolute(file string) string {
	full, _ := filepath.Abs(file) // fails only without a current folder, where nothing could have been read
	return full
}

// resolved is a path without symlinks, as far as it exists.
func resolved(file string) string {
	if target, err := filepath.EvalSymlinks(absolute(file)); err == nil {
		return target
	}
	return absolute(file)
}
