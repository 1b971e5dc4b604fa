package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// setting is a part of a kustomization that changes many objects, such as a label or an image. It returns what it
// would make of a field with some key and an old value, or nil. The old value may be nil.
//
// kustomize does not tell which fields it reaches, and users can add more. So the trace writes the usual ones, and
// the object keeps the setting, to explain any other field that turns out to have its value.
type setting func(key string, old *values.Node) *values.Node

func (o *object) set(s setting, fields ...manifest.Field) {
	o.settings = append(o.settings, s)
	node := o.Node
	for _, field := range fields {
		old := o.get(field)
		if value := s(field[len(field)-1].Name, old); value != nil {
			node = put(node, field, override(old, value))
		}
	}
	o.become(node)
}

func (f *folder) setNamespace() {
	namespace := viaPatch(f.node.Find("namespace"))
	if namespace.TextAt() == "" {
		return
	}
	inNamespace := func(key string, _ *values.Node) *values.Node {
		if strings.HasSuffix(strings.ToLower(key), "namespace") {
			return namespace
		}
		return nil
	}
	for _, o := range f.objects {
		switch {
		case o.isInflated: // kustomize leaves that to Helm
		case o.id().Kind == "Namespace":
			o.write(keys("metadata", "name"), namespace)
		default:
			o.set(inNamespace, keys("metadata", "namespace"))
		}
	}
}

func (f *folder) setNames() {
	prefix, suffix := viaPatch(f.node.Find("namePrefix")), viaPatch(f.node.Find("nameSuffix"))
	for _, o := range f.objects {
		if slices.Contains([]string{"CustomResourceDefinition", "APIService", "Namespace"}, o.id().Kind) {
			continue
		}
		if prefix.TextAt() != "" {
			o.write(keys("metadata", "name"), textAt(prefix.Text+o.id().Name, prefix))
		}
		if suffix.TextAt() != "" {
			o.write(keys("metadata", "name"), textAt(o.id().Name+suffix.Text, suffix))
		}
	}
}

// reach says how far labels or annotations go beyond an object's own metadata.
type reach struct{ templates, selectors bool }

func (f *folder) setMetadata() {
	for i, labels := range f.spec.Labels {
		r := reach{templates: labels.IncludeTemplates || labels.IncludeSelectors, selectors: labels.IncludeSelectors}
		f.setPairs("labels", f.item("labels", i).Find("pairs"), r)
	}
	f.setPairs("labels", f.node.Find("commonLabels"), reach{templates: true, selectors: true})
	f.setPairs("annotations", f.node.Find("commonAnnotations"), reach{templates: true})
}

func (f *folder) setPairs(section string, pairs *values.Node, r reach) {
	if pairs = viaPatch(pairs); pairs == nil {
		return
	}
	pair := func(key string, _ *values.Node) *values.Node { return pairs.Fields[key] }
	for _, o := range f.objects {
		var fields []manifest.Field
		holders := o.mapsFor(section, r)
		for key, value := range pairs.Fields {
			created := twins{node: value}
			for _, holder := range holders {
				fields = append(fields, holder.Key(key))
				if o.get(holder.Key(key)) == nil {
					created.fields = append(created.fields, holder.Key(key))
				}
			}
			if len(created.fields) > 1 {
				o.twins = append(o.twins, created)
			}
		}
		o.set(pair, fields...)
	}
}

// mapsFor lists the maps that labels or annotations go into.
func (o *object) mapsFor(section string, r reach) []manifest.Field {
	fields := []manifest.Field{keys("metadata", section)}
	if !slices.Contains([]string{"", "apps", "batch", "policy", "networking.k8s.io"}, o.id().Group) {
		return fields
	}
	if r.templates {
		paths := []string{"spec.template", "spec.jobTemplate", "spec.jobTemplate.spec.template"}
		for _, template := range lists.FlatMap(paths, o.existing) {
			fields = append(fields, template.Key("metadata", section))
		}
	}
	if r.selectors {
		fields = append(fields, lists.FlatMap([]string{
			"spec.selector.matchLabels",
			"spec.podSelector.matchLabels",
			"spec.volumeClaimTemplates.*.metadata.labels",
			"spec.template.spec.topologySpreadConstraints.*.labelSelector.matchLabels",
		}, o.existing)...)
	}
	if r.selectors && o.id().Kind == "Service" {
		fields = append(fields, keys("spec", "selector"))
	}
	return fields
}

func (f *folder) setReplicas() {
	scalable := []string{"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"}
	var unmatched []int
	for i, entry := range f.node.ItemsAt("replicas") {
		count, isMatched := viaPatch(entry.Find("count")), false
		for _, o := range f.having(func(id resid.ResId) bool { return id.Name == entry.TextAt("name") }) {
			var fields []manifest.Field
			if slices.Contains(scalable, o.id().Kind) {
				fields, isMatched = append(fields, keys("spec", "replicas")), true
			}
			o.set(func(string, *values.Node) *values.Node { return count }, fields...)
		}
		if !isMatched && f.lacksObjects {
			unmatched = append(unmatched, i)
		}
	}
	f.spec.Replicas = withoutIndices(f.spec.Replicas, unmatched)
}

func (f *folder) setImages() {
	var settings []setting
	for _, entry := range slices.Concat(f.node.ItemsAt("images"), f.node.ItemsAt("imageTags")) {
		// kustomize reads the name as a pattern.
		if pattern, err := regexp.Compile("^" + entry.TextAt("name") + "(:[^@/]*)?(@.*)?$"); err == nil {
			settings = append(settings, imageSetting(pattern, viaPatch(entry)))
		}
	}
	if settings == nil {
		return
	}
	for _, o := range f.objects {
		fields := containerImages(nil, o.Node)
		for _, s := range settings {
			o.set(s, fields...)
		}
	}
}

// containerImages finds the images of containers anywhere below a field.
func containerImages(field manifest.Field, node *values.Node) (images []manifest.Field) {
	for name, below := range node.Fields {
		if below.Kind == values.Map {
			images = append(images, containerImages(field.Key(name), below)...)
		}
		for i, item := range below.Items {
			at := field.Key(name).Item(i)
			images = append(images, containerImages(at, item)...)
			if name == "containers" || name == "initContainers" {
				images = append(images, at.Key("image"))
			}
		}
	}
	return images
}

func imageSetting(pattern *regexp.Regexp, entry *values.Node) setting {
	line := cmp.Or(entry.Find("digest"), entry.Find("newTag"), entry.Find("tagSuffix"), entry.Find("newName"))
	return func(_ string, old *values.Node) *values.Node {
		if line == nil || old == nil || !pattern.MatchString(old.Text) {
			return nil
		}
		image, tag, digest := util.SplitImageName(old.Text)
		image = cmp.Or(entry.TextAt("newName"), image)
		if entry.TextAt("newTag")+entry.TextAt("digest") != "" {
			tag, digest = entry.TextAt("newTag"), entry.TextAt("digest")
		} else if suffix := entry.TextAt("tagSuffix"); suffix != "" {
			tag, digest = tag+suffix, ""
		}
		if tag != "" {
			image += ":" + tag
		}
		if digest != "" {
			image += "@" + digest
		}
		return textAt(image, line)
	}
}
