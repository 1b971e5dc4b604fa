package flux

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// run builds a Kustomization's folder, with what its spec adds to the folder's kustomization.
func (c *cluster) run(ctx context.Context, b *build) {
	if b.isSet() {
		c.expand(b)
		return
	}
	spec := b.of.Find("spec")
	origin := originOf(b.of.Node, "spec", "path")
	if spec.Find("sourceRef") == nil {
		b.err = diag.Errorf(origin, "this Kustomization has no sourceRef").Under(ruleCannotDeploy, "")
		return
	}
	dir, isOwn := c.locate(b.of, spec.Find("sourceRef"), spec.TextAt("path"))
	if !isOwn {
		b.skipped = notFollowed(origin, "Kustomization %s builds from %s %s, which is not this repository",
			b.of.name(), spec.TextAt("sourceRef", "kind"), spec.TextAt("sourceRef", "name"))
		return
	}
	c.use(b.of)
	c.use(c.source(b.of, spec.Find("sourceRef")))
	b.pins = slices.Concat(b.pins, c.pinsOf(b.of, spec.Find("sourceRef")))
	a := c.artifactOf(b.of, spec.Find("sourceRef"))
	overlay := overlayOf(spec, dir, a)
	b.request = kustomize.Request{Dir: dir, Origin: origin, Overlay: overlay, Unrestricted: true}
	paths := []string{dir}
	for _, component := range spec.ItemsAt("components") {
		paths = append(paths, path.Join(dir, component.Text))
	}
	files := slices.Clone(paths)
	if a.builder.FileIn(dir) == "" && a.IsDir(dir) {
		found, _ := c.FilesIn(dir) // the build reports a folder that cannot be read
		found = slices.DeleteFunc(found, func(name string) bool { return !isYAML(name) && !kustomize.IsFile(name) })
		overlay.Fields["resources"], files = values.FromPlain(a.scan(dir, found), origin), append(files, found...)
	} else if name := a.builder.FileIn(dir); name != "" {
		files = append(files, name)
		// Flux asks for these annotations, lest kustomize take the file for empty.
		own, _ := a.builder.Declared(name) // the build reports a broken one
		if overlay.Find("buildMetadata") == nil && !slices.ContainsFunc(own, hasResources) {
			overlay.Fields["buildMetadata"] = values.FromPlain([]any{"originAnnotations"}, origin)
		}
	}
	if b.leftOut, b.rules = a.sift(files); a.lacks(dir) {
		b.err = a.missing(dir, origin)
		return
	}
	if b.result, b.err = a.builder.Build(ctx, b.request); b.err != nil || len(b.result.Problems) > 0 {
		for _, name := range paths {
			files = append(files, kustomize.Inputs(c.Workspace, name)...)
		}
		b.leftOut, b.rules = a.sift(files)
		b.err, b.result.Problems = a.explain(b.err, b.leftOut).Err(), a.explain(b.result.Problems.Err(), b.leftOut)
	}
	for _, chart := range b.result.Charts {
		b.result.Problems.Add(diag.Errorf(chart.Entry.Origin, "Flux builds no helmCharts").
			Under(ruleCannotDeploy, "").
			Fix("write a HelmRelease"))
	}
}

func hasResources(kustomization *values.Node) bool {
	return len(kustomization.ItemsAt("resources")) > 0
}

// originOf is the place of the last key of a path that the node has.
func originOf(node *values.Node, keys ...string) diag.Origin {
	for _, key := range keys {
		if node.Find(key) == nil {
			break
		}
		node = node.Find(key)
	}
	return node.Origin
}

func overlayOf(spec *values.Node, dir string, a *artifact) *values.Node {
	fields := map[string]*values.Node{}
	for from, to := range map[string]string{
		"targetNamespace": "namespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix",
		"patches": "patches", "images": "images", "components": "components", "buildMetadata": "buildMetadata",
	} {
		if field := spec.Find(from); field != nil && field.Kind != values.Null {
			fields[to] = field
		}
	}
	if components := fields["components"]; components != nil && isTrue(spec, "ignoreMissingComponents") {
		fields["components"] = listOf(slices.DeleteFunc(slices.Clone(components.Items), func(item *values.Node) bool {
			name := path.Join(dir, item.Text)
			return !a.Exists(name) || a.lacks(name)
		}))
	}
	// Before v1, these two held patches as objects.
	if patches := spec.ItemsAt("patchesStrategicMerge"); patches != nil {
		fields["patchesStrategicMerge"] = listOf(lists.Map(patches, asText))
	}
	if patches := spec.ItemsAt("patchesJson6902"); patches != nil {
		fields["patchesJson6902"] = listOf(lists.Map(patches, func(patch *values.Node) *values.Node {
			if operations := patch.Find("patch"); operations != nil {
				return patch.With(values.Path{"patch"}, asText(operations))
			}
			return patch
		}))
	}
	return &values.Node{Kind: values.Map, Fields: fields}
}

func isTrue(node *values.Node, keys ...string) bool {
	flag := node.Find(keys...)
	return flag != nil && flag.Value == true
}

func listOf(items []*values.Node) *values.Node { return &values.Node{Kind: values.List, Items: items} }

func asText(node *values.Node) *values.Node {
	data, _ := json.Marshal(node.Plain()) // it has come from JSON
	return values.FromPlain(string(data), node.Origin)
}

// scan lists what Flux builds from a folder without a kustomization: each YAML file beneath it, or the folder on the
// way that has a kustomization.
func (a *artifact) scan(dir string, files []string) []any {
	resources, seen := []any{}, map[string]bool{}
	for _, name := range lists.Filter(files, a.Exists) {
		resource := name
		for parent := path.Dir(name); parent != dir && parent != "."; parent = path.Dir(parent) {
			if a.builder.FileIn(parent) != "" {
				resource = parent
			}
		}
		if !seen[resource] {
			seen[resource] = true
			resources = append(resources, strings.TrimPrefix(resource, dir+"/"))
		}
	}
	return resources
}
