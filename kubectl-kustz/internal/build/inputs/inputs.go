// Package inputs reads the files that a spec names: variables, generator sources, resources and patches.
// It refuses at its line whatever kustomize would alter, drop or fail on.
package inputs

import (
	"context"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Inputs is the content of all the files.
type Inputs struct {
	Generators []*Generator
	Resources  []Resource
	Patches    []Patch
	// Encrypted names the files of SOPS whose ciphertext stands in for their values.
	Encrypted []string
	// PrivateKeys are those that a Secret gets from a file which a comparison hides.
	PrivateKeys []string

	// misnamed reports the encrypted files of other kustomizations that Flux would take for another format.
	misnamed diag.List
	// variables holds each container's, under the key of its envs section.
	variables map[string]Entries
	spec      *spec.Spec
	files     *workspace.Workspace
	secrets   *secret.Collector
}

// Entries maps keys to scalars, whose Text is the value and which remember what they overrode.
type Entries map[string]*values.Node

// Source is a file that kustomize will read.
type Source struct {
	// Name is a generator's key, or the name that a copy of the file should get.
	Name string
	Path string
	Data []byte
	// Converted says that Data is no longer what the file holds.
	Converted bool
	// Encrypted says that Data shows nothing of a Secret's values.
	Encrypted bool
}

// Variables returns what the files and the pairs of a container set.
func (in *Inputs) Variables(envs spec.Envs) Entries { return in.variables[envs.Key.String()] }

// Generator returns the generator of a ConfigMap or a Secret, or nil.
func (in *Inputs) Generator(kind, name string) *Generator {
	return lists.Find(in.Generators, func(g *Generator) bool { return g.Kind == kind && g.Name.Value == name })
}

// LearnFiles teaches the collector the passwords inside ConfigMaps' files. Read leaves that out,
// because it is slow, and only a report that shows their content needs it.
func (in *Inputs) LearnFiles(secrets *secret.Collector) {
	for _, g := range in.Generators {
		for key, node := range g.Entries {
			if g.Kind == ConfigMap && g.Mode == Files {
				secrets.LearnFrom(node.Origin, values.Path{key}, node.Text)
			}
		}
	}
}

type reader struct {
	Inputs
	findings diag.List
	// decrypt is nil if encrypted files are to stay so.
	decrypt func(*sops.File) ([]byte, error)
}

// Read reads all that it can, and teaches the collector the secrets that it meets.
func Read(
	ctx context.Context, s *spec.Spec, files *workspace.Workspace, secrets *secret.Collector,
) (*Inputs, diag.List) {
	return new(reader).readAll(ctx, s, files, secrets)
}

func (r *reader) readAll(
	ctx context.Context, s *spec.Spec, files *workspace.Workspace, secrets *secret.Collector,
) (*Inputs, diag.List) {
	r.Inputs = Inputs{variables: map[string]Entries{}, spec: s, files: files, secrets: secrets}
	r.secretGenerators()
	r.generators(ConfigMap, s.ConfigMaps)
	for _, process := range s.Processes() {
		envs := process.Envs
		r.variables[envs.Key.String()] = r.layered(r.openPairs(envs.Files, nil), envs.Pairs, false)
	}
	for _, entry := range s.Resources {
		r.resource(ctx, entry)
	}
	for _, entry := range s.Components {
		r.component(entry)
	}
	for _, patch := range s.Patches {
		r.patch(patch)
	}
	return &r.Inputs, r.findings
}

// textSource is a text file as kustomize can read it, which is not in UTF-16.
func textSource(name string, file *source.File) Source {
	text := file.Text()
	if strings.HasSuffix(string(file.Data), text) {
		return Source{Name: name, Path: file.Name, Data: file.Data}
	}
	return Source{Name: name, Path: file.Name, Data: []byte(text), Converted: true}
}

// Objects lists those of all the resources.
func (in *Inputs) Objects() []*values.Node {
	return lists.FlatMap(in.Resources, func(resource Resource) []*values.Node { return resource.Objects })
}
