package importer

import (
	"maps"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

func (d *draft) describeLabels(service section) {
	spec := d.wanted[0].Map("spec")
	selector := values.Clone(spec.Map("selector", "matchLabels"))
	labels := values.Clone(spec.Map("template", "metadata", "labels"))
	maps.DeleteFunc(labels, func(key string, _ any) bool { return selector[key] != nil })
	if !values.Equal(selector, section{"app": d.name}) {
		put(d.tree, "selector", selector)
	}
	if d.shared {
		common := commonLabels(labels, d.wanted)
		put(d.tree, "labels", common)
		maps.DeleteFunc(labels, func(key string, _ any) bool { return common[key] != nil })
	}
	put(service, "podLabels", labels)
	put(service, "podAnnotations", values.Clone(spec.Map("template", "metadata", "annotations")))
}

// commonLabels keeps the candidates that stand in every place where kustomize would put them.
func commonLabels(candidates section, objects []manifest.Object) section {
	common := maps.Clone(candidates)
	for _, object := range objects {
		spec := object.Map("spec")
		holders := append(spec.Items("volumeClaimTemplates"), object, spec.Map("template"), spec.Map("jobTemplate"),
			spec.Map("jobTemplate", "spec", "template"))
		for _, holder := range holders {
			maps.DeleteFunc(common, func(key string, value any) bool {
				return holder != nil && !values.Equal(holder.Map("metadata", "labels")[key], value)
			})
		}
	}
	return common
}

// describeObjectLabels drafts the labels that a workload's namesakes share, and those that only its Service has.
func (d *draft) describeObjectLabels(service section, namesakes map[string]manifest.Object) {
	d.objectLabels = d.ownLabels(d.wanted[0])
	for _, object := range namesakes {
		own := d.ownLabels(object)
		maps.DeleteFunc(d.objectLabels, func(key string, value any) bool { return !values.Equal(own[key], value) })
	}
	put(d.tree, "objectLabels", mergePatch(d.wanted[0].Map("spec", "selector", "matchLabels"), d.objectLabels))
	if kubeService := namesakes["Service"]; kubeService != nil {
		put(service, "serviceLabels", mergePatch(d.objectLabels, d.ownLabels(kubeService)))
	}
}

// ownLabels leaves out those that the app gives to every object.
func (d *draft) ownLabels(object manifest.Object) section {
	common, _ := d.tree["labels"].(section)
	labels := section{}
	maps.Copy(labels, object.Map("metadata", "labels"))
	maps.DeleteFunc(labels, func(key string, _ any) bool { return common[key] != nil })
	return labels
}
