package bundle

import (
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/kube/manifest"
)

// allApps stands for the app in the record of an index. No app can have this name.
const allApps = "the list of all apps"

// Member is an app in an index.
type Member struct {
	Name string
	// Dir is the app's rendered folder.
	Dir string
	// Repeats holds the objects that an earlier member has too, each with its name before any hash.
	Repeats []manifest.Object
	Order   Order
}

// NewIndex lays out, for the folder dir, one kustomization that builds all the apps of an environment.
func NewIndex(dir string, members []Member) (*Bundle, error) {
	b := &Bundle{app: allApps, dir: dir, Files: map[string]File{}, taken: map[string]bool{}}
	var index types.Kustomization
	for _, member := range members {
		target := member.Dir
		// A kustomization in between sets the waves, and takes out the repeats, which kustomize would refuse.
		if len(member.Repeats)+len(member.Order.patches()) > 0 {
			between := b.freeName("apps", member.Name)
			if err := b.addBetween(between, member); err != nil {
				return nil, err
			}
			target = filepath.Join(dir, between)
		}
		resource, err := pathFrom(dir, target)
		if err != nil {
			return nil, err
		}
		index.Resources = append(index.Resources, resource)
	}
	return b, b.addKustomization(".", &index, nil)
}

func (b *Bundle) addBetween(folder string, member Member) error {
	resource, err := pathFrom(filepath.Join(b.dir, folder), member.Dir)
	if err != nil {
		return err
	}
	k := types.Kustomization{Resources: []string{resource}}
	for _, object := range member.Repeats {
		metadata := map[string]any{"name": object.ID().Name}
		if namespace := object.ID().Namespace; namespace != "" {
			metadata["namespace"] = namespace
		}
		patch, err := yaml.Marshal(map[string]any{
			"$patch": "delete", "apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata,
		})
		if err != nil {
			return err
		}
		k.Patches = append(k.Patches, types.Patch{Patch: string(patch)})
	}
	k.Patches = append(k.Patches, member.Order.patches()...)
	return b.addKustomization(folder, &k, nil)
}

// pathFrom always starts with a dot, or kustomize would take a folder such as github.com/a for an address.
func pathFrom(dir, target string) (string, error) {
	relative, err := filepath.Rel(absolute(dir), absolute(target))
	if filepath.IsLocal(relative) {
		return "./" + filepath.ToSlash(relative), err
	}
	return filepath.ToSlash(relative), err
}

// IsIndex reports whether a folder holds the kustomization of an environment, and not an app.
func IsIndex(dir string) bool {
	held, _ := readRecord(dir, false) // a damaged record names nothing
	return held.App == allApps
}
