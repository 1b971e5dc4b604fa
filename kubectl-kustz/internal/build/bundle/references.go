package bundle

import (
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

const referencesFile = "references.yml"

// nameReference is an entry in kustomize's transformer config: a kind, and the fields that hold names of that kind.
type nameReference struct {
	Kind       string            `yaml:"kind"`
	Version    string            `yaml:"version"`
	FieldSpecs []types.FieldSpec `yaml:"fieldSpecs"`
}

// addReferences teaches kustomize more fields in which a generated name must get its hash.
func (b *Bundle) addReferences(references []spec.Reference) error {
	if len(references) == 0 {
		return nil
	}
	var entries []nameReference
	for _, reference := range references {
		field := types.FieldSpec{Gvk: resid.Gvk{Kind: reference.Kind.Value}, Path: reference.Path.Value}
		entries = append(entries, nameReference{reference.To.Value, "v1", []types.FieldSpec{field}})
	}
	data, err := encode(map[string][]nameReference{"nameReference": entries})
	b.Files[referencesFile] = File{Data: data}
	b.kustomization.Configurations = []string{referencesFile}
	return err
}
