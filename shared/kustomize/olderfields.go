package kustomize

import (
	"encoding/json"
	"path"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"
)

// convertDeprecated leaves kustomize nothing to warn of on the process's standard error. Only vars has no newer form.
//
// The two older fields for patches can differ from patches in when and how they apply. Then they become the plugins
// that kustomize makes of them. Plugins run last, so one that must run earlier goes into a component.
//
//nolint:staticcheck // the deprecated fields are still in use
func (f *folder) convertDeprecated() {
	k := &f.spec
	k.Resources, k.Bases = append(k.Resources, k.Bases...), nil
	k.Images, k.ImageTags = append(k.Images, k.ImageTags...), nil
	if len(k.CommonLabels) > 0 {
		k.Labels, k.CommonLabels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true}), nil
	}
	if len(k.PatchesStrategicMerge) > 0 && f.needsOlderMerge {
		merge := builtin("PatchStrategicMergeTransformer", 0, map[string]any{"paths": k.PatchesStrategicMerge})
		f.addComponent(types.Kustomization{Transformers: []string{merge}})
	} else {
		for i, name := range k.PatchesStrategicMerge {
			k.Patches = slices.Insert(k.Patches, i, types.Patch{Path: string(name)})
		}
	}
	var plugins []string
	for i, patch := range k.PatchesJson6902 {
		config := map[string]any{"path": patch.Path, "target": patch.Target}
		plugins = append(plugins, builtin("PatchJson6902Transformer", i, config))
	}
	k.PatchesStrategicMerge, k.PatchesJson6902 = nil, nil
	if plugins == nil || len(k.Replicas)+len(k.Images)+len(k.Replacements) == 0 {
		k.Transformers = slices.Concat(plugins, k.Transformers)
		return
	}
	earlier := types.Kustomization{Transformers: plugins}
	earlier.Patches, k.Patches = k.Patches, nil
	earlier.Namespace, k.Namespace = k.Namespace, ""
	earlier.NamePrefix, k.NamePrefix = k.NamePrefix, ""
	earlier.NameSuffix, k.NameSuffix = k.NameSuffix, ""
	earlier.Labels, k.Labels = k.Labels, nil
	earlier.CommonAnnotations, k.CommonAnnotations = k.CommonAnnotations, nil
	f.addComponent(earlier)
}

// builtin returns the inline configuration of a built-in plugin.
func builtin(kind string, number int, config map[string]any) string {
	config["apiVersion"], config["kind"] = "builtin", kind
	config["metadata"] = types.ObjectMeta{Name: "stand-in-" + strconv.Itoa(number)}
	data, _ := json.Marshal(config) // it holds only texts
	return string(data)
}

// addComponent adds a last component, which runs just before the kustomization's own steps.
func (f *folder) addComponent(steps types.Kustomization) {
	steps.Kind = types.ComponentKind
	dir := ".component-" + strconv.Itoa(len(f.standIns.kustomizations))
	f.spec.Components = append(f.spec.Components, dir)
	f.standIns.addKustomization(path.Join(f.dir, dir, defaultFile), steps)
}
