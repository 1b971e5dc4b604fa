package bundle

import (
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// fluxFolder lies in an index. A folder of its own cannot be taken for the list, whose objects Flux would then prune.
const fluxFolder = "flux"

// FluxApp is an app as a Flux Kustomization.
type FluxApp struct {
	Name string
	// Dir is the app's rendered folder.
	Dir       string
	DependsOn []string
	// Encrypted says that the folder has files of SOPS.
	Encrypted bool
	// Shared holds the objects that a later app has too, and Repeats those that an earlier one has.
	Shared, Repeats []manifest.ID
}

// The part of Flux's type that is written.
type (
	fluxKustomization struct {
		APIVersion string        `yaml:"apiVersion"`
		Kind       string        `yaml:"kind"`
		Metadata   fluxReference `yaml:"metadata"`
		Spec       fluxSpec      `yaml:"spec"`
	}
	fluxSpec struct {
		DependsOn  []fluxReference   `yaml:"dependsOn,omitempty"`
		SourceRef  fluxReference     `yaml:"sourceRef"`
		Path       string            `yaml:"path"`
		Interval   string            `yaml:"interval"`
		Prune      bool              `yaml:"prune"`
		Wait       bool              `yaml:"wait"`
		Decryption map[string]string `yaml:"decryption,omitempty"`
		Patches    []types.Patch     `yaml:"patches,omitempty"`
	}
	fluxReference struct {
		Kind      string `yaml:"kind,omitempty"`
		Name      string `yaml:"name"`
		Namespace string `yaml:"namespace,omitempty"`
	}
)

// AddFlux gives an index a folder with one Flux Kustomization for each app. top is that of the repository.
// The source and the namespace are those that flux bootstrap makes.
func (b *Bundle) AddFlux(top string, apps []FluxApp) error {
	var objects []fluxKustomization
	for _, app := range apps {
		dir, err := pathFrom(top, app.Dir)
		if err != nil {
			return err
		}
		s := fluxSpec{
			SourceRef: fluxReference{Kind: "GitRepository", Name: "flux-system"},
			Path:      dir, Interval: "10m", Prune: true, Wait: true, Patches: app.sharingPatches(),
		}
		s.DependsOn = lists.Map(app.DependsOn, func(name string) fluxReference { return fluxReference{Name: name} })
		if app.Encrypted {
			s.Decryption = map[string]string{"provider": "sops"}
		}
		objects = append(objects, fluxKustomization{
			"kustomize.toolkit.fluxcd.io/v1", "Kustomization", fluxReference{Name: app.Name, Namespace: "flux-system"}, s,
		})
	}
	data, err := encode(objects...)
	if err != nil {
		return err
	}
	b.Files[path.Join(fluxFolder, "apps.yml")] = File{Data: data}
	return b.addKustomization(fluxFolder, &types.Kustomization{Resources: []string{"apps.yml"}}, nil)
}

// sharingPatches let only the first of the apps that share an object change it, and none of them delete it.
func (a FluxApp) sharingPatches() (patches []types.Patch) {
	const prune, apply = "kustomize.toolkit.fluxcd.io/prune", "kustomize.toolkit.fluxcd.io/ssa"
	for _, id := range a.Shared {
		patches = append(patches, annotating(selecting(id), map[string]string{prune: "disabled"}))
	}
	for _, id := range a.Repeats {
		patches = append(patches, annotating(selecting(id), map[string]string{prune: "disabled", apply: "IfNotPresent"}))
	}
	return patches
}
