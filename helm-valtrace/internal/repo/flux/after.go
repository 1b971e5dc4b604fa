package flux

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// after is what helm-controller does with Helm's output: each post-renderer, and then commonMetadata.
func (r *release) after() target.After {
	spec := r.object.Find("spec")
	after := target.After{Hooks: r.hooks(), CRDs: r.crds(), Options: provider.Only(spec, "postRenderStrategy")}
	for _, action := range []string{"install", "upgrade"} {
		if policy := spec.Find(action, "crds"); policy != nil {
			after.Options = after.Options.WithField(action, policy)
		}
	}
	steps := lists.Map(spec.ItemsAt("postRenderers"), r.postRenderer)
	steps = append(steps, r.commonMetadata(spec.Find("commonMetadata")))
	after.Steps = lists.Filter(steps, func(step target.Step) bool { return !step.Request.Overlay.IsLeaf() })
	return after
}

// postRenderer keeps the fields that the API has. The beta versions have two more kinds of patch.
func (r *release) postRenderer(item *values.Node) target.Step {
	fields := map[string][]*values.Node{}
	add := func(name string, convert func(*values.Node) *values.Node) {
		if entries := item.ItemsAt("kustomize", name); len(entries) > 0 {
			fields[name] = lists.Map(entries, convert)
		}
	}
	add("patches", func(patch *values.Node) *values.Node { return provider.Only(patch, "patch", "target") })
	add("images", func(image *values.Node) *values.Node {
		return provider.Only(image, "name", "newName", "newTag", "digest")
	})
	if strings.Contains(r.object.TextAt("apiVersion"), "beta") {
		add("patchesStrategicMerge", kustomize.Inline)
		add("patchesJson6902", provider.WithInlinePatch)
	}
	step := provider.NewStep(r.builder, ".", item.Origin, fields)
	step.IsShared = item.Origin.Via == diag.ViaPatch && slices.ContainsFunc(r.builds, func(b *build) bool {
		return slices.ContainsFunc(b.releases, func(other *object) bool {
			isSame := func(own *values.Node) bool { return own.Origin == item.Origin }
			return other != r.object && slices.ContainsFunc(other.ItemsAt("spec", "postRenderers"), isSame)
		})
	})
	return step
}

// commonMetadata reaches an object's own metadata alone, unlike a kustomization's commonAnnotations.
func (r *release) commonMetadata(metadata *values.Node) target.Step {
	var transformers []*values.Node
	for _, plugin := range [][2]string{{"labels", "LabelTransformer"}, {"annotations", "AnnotationsTransformer"}} {
		if pairs := metadata.Find(plugin[0]); pairs != nil && !pairs.IsLeaf() {
			config := values.FromPlain(map[string]any{
				"apiVersion": "builtin", "kind": plugin[1], "metadata": map[string]any{"name": "common"},
				"fieldSpecs": []any{map[string]any{"path": "metadata/" + plugin[0], "create": true}},
			}, pairs.Origin)
			transformers = append(transformers, kustomize.Inline(config.WithField(plugin[0], pairs)))
		}
	}
	return provider.NewStep(r.builder, ".", r.object.Origin, map[string][]*values.Node{"transformers": transformers})
}

func (r *release) hooks() target.Hooks {
	if version := r.controllers.helmVersion; version != "" && engine.Of(version).Major() == 3 {
		return target.HooksUnpatched
	}
	switch strategy := r.object.TextAt("spec", "postRenderStrategy"); {
	case strategy == "combined":
		return target.HooksPatched
	case strategy == "separate":
		return target.HooksApart
	case strategy == "nohooks" || r.controllers.hasHelm3Defaults:
	case r.controllers.helmVersion == "":
		return target.HooksPatchedByHelm4
	case r.controllers.patchesHooks:
		return target.HooksPatched
	}
	return target.HooksUnpatched
}

// crds follows the controller, in which an upgrade's policy is Create by default, although its manual says Skip.
func (r *release) crds() target.CRDs {
	install, upgrade := r.object.Find("spec", "install"), r.object.Find("spec", "upgrade")
	crds := target.CRDs{SkipInstall: install.TextAt("crds") == "Skip", Upgrade: target.CRDsCreatedOrApplied}
	switch {
	case upgrade.TextAt("crds") == "Skip":
		crds.Upgrade = target.CRDsSkipped
	case upgrade.TextAt("crds") == "CreateReplace":
		crds.Upgrade = target.CRDsApplied
	case upgrade.TextAt("serverSideApply") == "disabled":
		crds.Upgrade = target.CRDsCreated
	}
	return crds
}
